#pragma once

#include "targets/gpu/frame.h"

namespace runnel::gpu {

/// A private array lies in the card's memory, where a warp's access takes a transaction for each distinct index, and
/// each store goes through to the second cache. So small arrays that data indexes, such as stacks and heaps, move to
/// dynamic local memory, in which each lane has a bank to itself. Returns the bytes that a thread takes there.
///
///     int stack[16];          local int stacks[warps][16][32];
///     stack[top++] = x;  =>   stacks[warp][top++][lane] = x;
uint64_t move_stacks_to_local_memory(llvm::Function &entry, const Subject &subject);

} // namespace runnel::gpu
