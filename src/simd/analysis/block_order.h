#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace runnel::simd {

/// Orders the blocks of a function in canonical form so that only back edges go backwards, each loop is unbroken, and
/// so, as far as loops allow, is each subtree of the dominator tree. The return comes last.
class BlockOrder {
public:
  explicit BlockOrder(llvm::Function &function);

  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return blocks_; }
  unsigned size() const { return blocks_.size(); }
  llvm::BasicBlock *operator[](unsigned index) const { return blocks_[index]; }
  unsigned index(const llvm::BasicBlock *block) const { return indices_.lookup(block); }

  const llvm::DominatorTree &dominators() const { return dominators_; }
  const llvm::LoopInfo &loops() const { return loops_; }

private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock *> blocks_;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> indices_;
};

} // namespace runnel::simd
