#pragma once

#include "ir/pass_runner.h"
#include "simd/options.h"
#include "targets/cpu/item_builder.h"

/// Small groups that reduce, scan or sort in local memory leave most lanes idle, and shuffle the rest about. If each
/// lane runs a whole group instead, their local memory is interleaved as private arrays are, and whatever depends on
/// the local id alone is the same in all lanes.
///
///     local float t[16];                       float t[16];                     // One for each lane
///     t[id] = in[group * 16 + id];       =>    for (id = 0; id < 16; id++) t[id] = in[lane * 16 + id];
///     barrier();                               for (id = 0; id < 8; id++) t[id] += t[id + 8];
///     if (id < 8) t[id] += t[id + 8];
namespace runnel::cpu {

struct GroupLanes {
  unsigned dimension; ///< Whose groups would fill the lanes.
  bool is_likely_to_gain;
};

/// Nothing unless it can be done and is worth a trial.
std::optional<GroupLanes> consider_group_lanes(const Item &item, const compiler::KernelInfo &kernel,
                                               const LaunchFacts &facts, const simd::Options &options,
                                               ir::PassRunner &passes);

/// Replaces the item function by one whose work-items are the groups along that dimension, counted along x from the
/// one that its parameters name. `options` becomes that function's.
void put_groups_in_lanes(Item &item, unsigned dimension, const compiler::KernelInfo &kernel, const LaunchFacts &facts,
                         simd::Options &options, ir::PassRunner &passes);

} // namespace runnel::cpu
