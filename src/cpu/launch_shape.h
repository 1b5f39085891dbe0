#pragma once

#include "cpu/task.h"

/// How a launch is cut into groups, and its groups are spread over threads.
namespace runnel::cpu {

/// The largest group that a kernel may have.
size_t group_size_limit(const compiler::KernelInfo &kernel);

/// For a launch that names no local size. With `must_divide`, the groups are uniform.
Size3 choose_local_size(const compiler::KernelInfo &kernel, const NDRange &range, unsigned threads, bool must_divide);

/// Whether the launch is over sooner on the thread that submits it. `nanoseconds` is its expected time on one thread.
bool is_tiny(uint64_t groups, std::optional<uint64_t> nanoseconds, unsigned threads);
Split split_groups(uint64_t groups, std::optional<uint64_t> nanoseconds, unsigned threads);

} // namespace runnel::cpu
