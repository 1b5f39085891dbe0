#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

namespace runnel::ir {

/// The blocks on the ways from the end of `fork` to `join`, which is left out, and is null if they never meet.
inline llvm::SetVector<const llvm::BasicBlock *> blocks_between(const llvm::BasicBlock &fork,
                                                                const llvm::BasicBlock *join) {
  llvm::SetVector<const llvm::BasicBlock *> between(succ_begin(&fork), succ_end(&fork));
  for (size_t next = 0; next < between.size(); ++next)
    if (between[next] != join) between.insert_range(successors(between[next]));
  between.remove(join);
  return between;
}

} // namespace runnel::ir
