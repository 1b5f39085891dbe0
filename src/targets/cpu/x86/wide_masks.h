#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// Last of all, for CPUs without mask registers. LLVM keeps a mask in narrow lanes between blocks and often for its
/// logic, and packs and unpacks it at each use. This keeps it in lanes of 32 or 64 bits, as comparisons make it and
/// blends take it.
///
///     %m = fcmp <8 x float> ...    =>    %w = sext (fcmp <8 x float> ...) to <8 x i32>
///     select (%m & %n), ...              select (%w & %v) < 0, ...
void widen_masks(llvm::Function &function);

} // namespace runnel::cpu
