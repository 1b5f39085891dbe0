#pragma once

#include <llvm/IR/Instruction.h>
#include <llvm/IR/Metadata.h>

namespace runnel::ir {

/// `latch` is the branch back to the loop's start.
inline void forbid_unrolling(llvm::Instruction &latch) {
  using namespace llvm;
  LLVMContext &context = latch.getContext();
  MDNode *loop =
      MDNode::getDistinct(context, {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
  loop->replaceOperandWith(0, loop);
  latch.setMetadata(LLVMContext::MD_loop, loop);
}

} // namespace runnel::ir
