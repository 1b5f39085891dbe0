#pragma once

#include "ir/pass_runner.h"
#include "targets/gpu/tuning.h"

namespace runnel::gpu {

/// A launch of few threads has no other warps to run while one waits for a load. So a small loop that walks through
/// memory is unrolled far, which lets the assembler start the loads of many trips at once. Nor is a jump hidden, so
/// a loop with branches and a known count is unrolled too.
///
///     for (i = 0; i < n; i++)    =>    for (i = 0; i + 32 <= n; i += 32) { sum += a[i]; ... sum += a[i + 31]; }
///       sum += a[i];                   for (; i < n; i++) sum += a[i];
void unroll_reading_loops(llvm::Function &function, const Tuning &tuning, ir::PassRunner &passes);
bool has_reading_loops(llvm::Function &function);

} // namespace runnel::gpu
