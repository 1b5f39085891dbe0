#pragma once

#include <llvm/IR/Function.h>

namespace runnel::ir {

/// LLVM joins a `break` at the end of a trip with the test of the counter. It then neither unrolls the loop nor sees
/// that the counter cannot wrap. This gives each test its own exit again.
///
///     while (a[i] == b[i] & ++i < 8)    =>    while (a[i] == b[i]) if (++i >= 8) break;
bool separate_counted_exits(llvm::Function &function);

} // namespace runnel::ir
