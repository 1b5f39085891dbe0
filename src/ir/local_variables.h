#pragma once

#include <llvm/IR/Function.h>

/// In a group of one work-item, local variables may as well be private. Many such groups can then run in lock step.
namespace runnel::ir {

/// Whether nothing can tell the module's local variables from private ones, as to_local() would.
bool may_privatise_locals(const llvm::Module &module);

/// A private variable in place of a local one.
///
///     local int t[4];    =>    int t[4] = {0};
llvm::Value *privatise(const llvm::GlobalVariable &variable, llvm::Function &item);

} // namespace runnel::ir
