#pragma once

#include "targets/gpu/frame.h"

namespace runnel::gpu {

/// For each thread.
struct Stacks {
  uint64_t bytes = 0;
  uint64_t array_bytes = 0; ///< Without padding.
};

/// A private array lies in the card's memory, where a warp's access takes a transaction for each distinct index, and
/// each store goes through to the second cache. So small arrays that data indexes, such as stacks and heaps, move to
/// dynamic local memory, in which each lane has a bank to itself.
///
///     int stack[16];          local int stacks[warps][16][32];
///     stack[top++] = x;  =>   stacks[warp][top++][lane] = x;
Stacks move_stacks_to_local_memory(llvm::Function &entry, const Subject &subject);

} // namespace runnel::gpu
