#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// Without AVX512-FP16, LLVM computes a vector of halves in floats only for the operators, and its functions lane by
/// lane. A float has bits enough that a square root may be rounded twice, and the other results are exact.
///
///     fmax(h, 0)    =>    convert_half16(fmax(convert_float16(h), 0))
void compute_half_functions_in_floats(llvm::Function &function);

} // namespace runnel::cpu
