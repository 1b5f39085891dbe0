#pragma once

#include <llvm/IR/Function.h>

namespace runnel::ir {

/// LLVM 22's back ends move a shuffle with an unused lane to before a division of vectors. They then find an undefined
/// divisor in that lane, and drop the whole result.
///
///     (a.wzyx / c).xxy    =>    freeze(a.wzyx / c).xxy
void shield_vector_divisions(llvm::Function &function);

} // namespace runnel::ir
