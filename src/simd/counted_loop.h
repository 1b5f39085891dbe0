#pragma once

#include <llvm/IR/IRBuilder.h>

namespace runnel::simd {

/// Emits `for (i = first; i < end; i += step) body(i)` at the builder's place, and leaves the builder after it.
inline void emit_counted_loop(llvm::IRBuilder<> &builder, llvm::Value *first, llvm::Value *end, uint64_t step,
                              const llvm::Twine &name, llvm::function_ref<void(llvm::Value *)> body) {
  using namespace llvm;
  const auto *known_first = dyn_cast<ConstantInt>(first), *known_end = dyn_cast<ConstantInt>(end);
  if (known_first && known_end && known_first->getZExtValue() + step >= known_end->getZExtValue()) {
    if (known_first->getZExtValue() < known_end->getZExtValue()) body(first);
    return;
  }
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *loop = BasicBlock::Create(builder.getContext(), name, before->getParent());
  BasicBlock *after = BasicBlock::Create(builder.getContext(), name + ".done", before->getParent());
  builder.CreateCondBr(builder.CreateICmpULT(first, end), loop, after);
  builder.SetInsertPoint(loop);
  PHINode *index = builder.CreatePHI(first->getType(), 2, name);
  index->addIncoming(first, before);
  body(index);
  Value *next = builder.CreateAdd(index, ConstantInt::get(first->getType(), step), "", true, true);
  index->addIncoming(next, builder.GetInsertBlock());
  builder.CreateCondBr(builder.CreateICmpULT(next, end), loop, after);
  builder.SetInsertPoint(after);
}

} // namespace runnel::simd
