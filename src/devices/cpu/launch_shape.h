#pragma once

#include "devices/cpu/host_processor.h"
#include "devices/cpu/task.h"
#include "protocol/cpu_code.h"

/// How a launch is cut into groups, and its groups are spread over threads.
namespace runnel::cpu {

/// The largest group that a kernel may have.
size_t group_size_limit(const compiler::KernelInfo &kernel);

/// Uniform groups for a launch that names no local size.
Size3 choose_local_size(const compiler::KernelInfo &kernel, const NDRange &range, unsigned threads);

/// The groups that run, which need not be those that the launch names if work-items share nothing within a group.
struct Grouping {
  Size3 local{};          ///< Zeros if they are free, for choose_free_groups().
  Size3 merged{};         ///< See LaunchFacts::merged_size.
  Size3 grain{64, 16, 4}; ///< The most that code may count on the size of a group being a multiple of.

  NDRange applied_to(NDRange range) const {
    range.local = local;
    return range;
  }
};
Grouping choose_grouping(const compiler::KernelInfo &kernel, const NDRange &range, unsigned threads);

/// The groups to run, for code that may bundle the program's.
Size3 bundle_groups(const NDRange &range, Size3 local, const Bundle &bundle, unsigned threads);

/// Groups that suit the code, and keep to its facts. For first code they also keep to the grain, so that hot code can
/// take them over. `picoseconds_per_item` is 0 where unknown.
Size3 choose_free_groups(const NDRange &range, const Grouping &grouping, const LaunchFacts &facts,
                         const CodeNeeds &needs, uint64_t picoseconds_per_item, unsigned threads);

/// Whether the launch is over sooner on the thread that submits it. `nanoseconds` is its expected time on one thread.
bool is_tiny(uint64_t groups, std::optional<uint64_t> nanoseconds, unsigned threads);
Split split_groups(uint64_t groups, std::optional<uint64_t> nanoseconds, unsigned threads);

} // namespace runnel::cpu
