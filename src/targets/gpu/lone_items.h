#pragma once

#include <llvm/IR/Function.h>

/// Groups of one work-item would each use one lane of a warp. With their ids computed, their barriers dropped and their
/// local variables private, any number of them can share a block.
namespace runnel::gpu {

/// On a portable module. Returns false, and marks nothing, if they must stay in local memory.
bool mark_locals_for_privatising(llvm::Module &module);
/// Once the item function is their only user.
void privatise_marked_locals(llvm::Function &item);

} // namespace runnel::gpu
