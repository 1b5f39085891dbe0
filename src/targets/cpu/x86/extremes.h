#pragma once

namespace llvm {
class Function;
}

/// fmin and fmax ignore a NaN on either side. x86's instruction does so on only one, and LLVM adds a test and a blend.
namespace runnel::cpu {

/// Tests once whether any input of a run of them is a NaN, as in a sorting network or a ray's test of a box, and leaves
/// that case to a copy.
///
///     fmin(fmax(a, b), fmax(c, d)) ...    =>    isunordered(a, c) ? the same : min(max(b, a), max(d, c)) ...
void screen_extremes_for_nans(llvm::Function &function);

/// Uses the bare instruction where one side cannot be a NaN, as a running maximum that starts from a number cannot.
void simplify_extremes(llvm::Function &function, bool has_mask_registers);

} // namespace runnel::cpu
