#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace runnel::cpu {

/// Writes out each saturating conversion of a real, which LLVM would do lane by lane. It leaves out the tests that the
/// operand's range makes needless, as after a clamp.
///
///                                      %low = select (%x > -2^31), %x, -2^31
///     %n = fptosi.sat(%x)      =>      %some = select (%x >= 2^31), INT_MAX, fptosi(%low)
///                                      %n = select (%x == %x), %some, 0
void expand_saturating_conversions(llvm::Function &function);

/// Without AVX512-FP16, LLVM calls a routine for each lane to round a double to a half, as `h * 0.5` has to. This goes
/// by way of a float, which is rounded to odd so that the second rounding is right.
void round_doubles_to_halves(llvm::Function &function);

} // namespace runnel::cpu
