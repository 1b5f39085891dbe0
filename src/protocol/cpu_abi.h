#pragma once

#include <cstddef>
#include <cstdint>

/// What generated code and the device's runtime agree on.
namespace runnel::cpu {

/// Unused dimensions have size 1 and offset 0.
struct LaunchRecord {
  const std::byte *arguments; ///< The argument block. A Local slot holds an offset into the arena.
  uint64_t work_dim;
  uint64_t global_offset[3];
  uint64_t global_size[3];
  uint64_t local_size[3]; ///< As enqueued; the last group of a dimension may be smaller.
  uint64_t group_count[3];
  uint64_t private_offset; ///< Where local memory ends and private memory starts in the arena.
  uint64_t arena_size;
  uint64_t sub_group = 0;  ///< The only one to run, for code with CodeNeeds::fibres.
  uint64_t owned_sums = 0; ///< A bit for each of CodeNeeds::accumulators that no other thread can reach.
  uint64_t is_alone = 0;   ///< 1 if no other thread runs atomics meanwhile.
  /// While crashes are reported, where the code notes the number of each group that it starts.
  uint64_t *running_group = nullptr;
};

/// Runs `count` groups, numbered with dimension 0 fastest, on the calling thread. The arena is that thread's own:
/// the kernel's local variables, then its local arguments, then private memory.
using GroupFunction = void (*)(const LaunchRecord *launch, std::byte *arena, uint64_t first, uint64_t count);

/// Of the arena and of private_offset. Local arguments need 128.
inline constexpr size_t arena_alignment = 4096;

} // namespace runnel::cpu
