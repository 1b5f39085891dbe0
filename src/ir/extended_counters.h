#pragma once

#include <llvm/IR/Function.h>

namespace runnel::ir {

/// Where a loop compares an `int` with a `size_t`, rotating it leaves a second counter, which holds the extension.
/// LLVM would keep that one and lose the other's ranges. Returns whether there was any.
///
///     wide = phi(sext first, sext next)    =>    wide = sext phi(first, next)
bool narrow_extended_counters(llvm::Function &function);

} // namespace runnel::ir
