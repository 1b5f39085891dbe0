#pragma once

#include "targets/gpu/tuning.h"

namespace llvm {
class Function;
} // namespace llvm

namespace runnel::gpu {

/// Neither LLVM nor the assembler unrolls a loop with branches, though a small one spends much of its time on counting
/// and jumping. This asks polish() to, for those whose count is known when they start.
///
///     for (i = 0; i < n; i++)          =>    #pragma unroll 4
///       if (y < edge[i]) in = !in;           for (i = 0; i < n; i++) ...
void mark_branching_loops(llvm::Function &function, const Tuning &tuning);
bool has_branching_loops(llvm::Function &function, const Tuning &tuning);

} // namespace runnel::gpu
