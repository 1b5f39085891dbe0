#pragma once

#include <llvm/IR/Function.h>

namespace runnel::simd {

/// Scalar code gets all 128 bits of a product from one instruction, but vector units multiply only 32 bits by 32.
/// Returns whether there was such a product.
///
///     (uint128)x * y    =>    (high(x) * high(y) + the carries of the other three) << 64 | x * y
bool split_long_products(llvm::Function &function);

} // namespace runnel::simd
