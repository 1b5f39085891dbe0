#pragma once

#include "simd/transform/barriers.h"
#include "simd/transform/private_space.h"

namespace runnel::simd {

/// Moves a scalarised function's allocas into the private space, lane-interleaved unless their address escapes.
void interleave_private_arrays(llvm::Function &item, const Barriers &barriers, PrivateSpace &space);

/// For scalar code: moves only the allocas that cross barriers or are too large for a stack, and keeps them whole.
void move_private_arrays(llvm::Function &item, const Barriers &barriers, PrivateSpace &space);

/// The size of all the function's allocas.
uint64_t private_array_bytes(const llvm::Function &item);

} // namespace runnel::simd
