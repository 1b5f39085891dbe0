#pragma once

#include "simd/transform/barriers.h"
#include "simd/transform/private_space.h"

namespace runnel::simd {

/// Moves a scalarised function's allocas into the private space, lane-interleaved unless their address escapes.
/// A helper's allocas move too, and it takes a pointer into an interleaved array as an offset. Returns whether there
/// were any.
///
///     float a[16];            // memory[16][lanes]: one i in all lanes is one vector
///     a[i] = x;         =>    memory[i][slot] = x;
///     helper(&a[2]);          helper(slot, /* offset */ 8);
bool interleave_private_arrays(llvm::Function &item, const Barriers &barriers, PrivateSpace &space);

/// The same for any function without helpers, and only for the arrays that can be interleaved and are chosen, given the
/// bytes that they would take and their accesses. They count as crossing barriers.
void interleave_chosen_arrays(llvm::Function &function, PrivateSpace &space,
                              llvm::function_ref<bool(uint64_t, llvm::ArrayRef<llvm::Instruction *>)> choose);

/// For scalar code: moves only the allocas that cross barriers or are too large for a stack, and keeps them whole.
void move_private_arrays(llvm::Function &item, const Barriers &barriers, PrivateSpace &space);

/// The size of all the allocas of the function and of its helpers.
uint64_t private_array_bytes(llvm::Function &item);

} // namespace runnel::simd
