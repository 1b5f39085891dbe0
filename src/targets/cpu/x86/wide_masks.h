#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// Last of all, for CPUs without mask registers. Between blocks LLVM keeps a mask in narrow lanes, and packs and
/// unpacks it at each use; this carries it in 32-bit lanes, as comparisons make it and blends take it.
///
///     a: %m = fcmp <8 x float> ...    =>    a: %m = fcmp <8 x float> ...; %w = sext %m to <8 x i32>
///     b: select %m, ...                     b: select (%w < 0), ...
void widen_masks_between_blocks(llvm::Function &function);

} // namespace runnel::cpu
