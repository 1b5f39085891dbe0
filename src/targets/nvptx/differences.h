#pragma once

#include <llvm/IR/Function.h>

namespace runnel::cuda {

/// Uses the hardware's absolute difference. The back end would take three instructions, and for bytes and shorts more
/// to keep them in 16 bits.
///
///     max(a, b) - min(a, b)          =>    sad(a, b, 0)
///     abs((int)uchar - (int)uchar)
void use_absolute_differences(llvm::Function &function);

} // namespace runnel::cuda
