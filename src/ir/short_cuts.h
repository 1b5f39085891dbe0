#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

/// Some operations are dear only for rare operands, such as NaNs. A run of them can share one test for those.
namespace runnel::ir {

/// Pure operations of one type and block, none of whose results is otherwise used before the last of them.
using Run = llvm::SmallSetVector<llvm::Instruction *, 16>;

llvm::SmallVector<Run> find_runs(llvm::Function &function,
                                 llvm::function_ref<bool(const llvm::Instruction &)> is_member,
                                 size_t longest = SIZE_MAX);

/// The run stays for when `is_rare` holds. Otherwise each member's result is what `cheaply` makes of it, in their
/// order.
void add_short_cut(const Run &run, llvm::Value *is_rare,
                   llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &, llvm::Instruction &)> cheaply);

} // namespace runnel::ir
