#pragma once

#include <cstdint>

/// What this process may use of the machine.
namespace runnel {

/// RUNNEL_THREADS, or else the lesser of the affinity mask and the cgroup's quota, of which a rank gets its share.
/// Fixed at the first call.
unsigned core_count();
/// The lesser of physical memory and the cgroup's limit.
uint64_t memory_bytes();

} // namespace runnel
