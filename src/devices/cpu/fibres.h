#pragma once

#include "protocol/cpu_abi.h"
#include "protocol/cpu_code.h"

/// Runs each sub-group on a stack of its own, for kernels in which one may wait for another.
namespace runnel::cpu {

/// Of the arena, which repeats the private part of launch.arena_size for each sub-group and adds a stack to it.
uint64_t arena_size_for_fibres(const LaunchRecord &launch, const CodeNeeds &needs);
/// As a GroupFunction, for code with CodeNeeds::fibre_lanes.
void run_as_fibres(GroupFunction entry, const CodeNeeds &needs, const LaunchRecord &launch, std::byte *arena,
                   uint64_t first, uint64_t count);

/// What such code calls: lets the other sub-groups run, or waits until all that have not ended wait too.
void yield_fibre(uint32_t lane);
void await_other_fibres(uint32_t lane);

} // namespace runnel::cpu
