#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// With AVX-512, a carry or a count of matches is one masked addition. LLVM would first make a vector of the mask.
///
///     x + (a < b)    =>    a < b ? x + 1 : x
void mask_counts(llvm::Function &function);

} // namespace runnel::cpu
