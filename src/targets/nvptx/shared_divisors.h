#pragma once

#include <llvm/IR/Function.h>

namespace runnel::cuda {

/// The assembler makes each rounded division from a reciprocal, with a branch for extreme exponents. Divisions by one
/// divisor, as of a vector by its length, can share both, and round the same.
///
///     x / d, y / d    =>    r = 1 / d, refined; q = x * r; q += (x - q * d) * r; the same for y
void share_divisors(llvm::Function &function);

} // namespace runnel::cuda
