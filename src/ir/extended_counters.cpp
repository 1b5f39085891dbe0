#include "ir/extended_counters.h"

#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::ir {

/// The phi beside it that it is the extension of, or null.
static PHINode *narrow_twin(PHINode &wide, Instruction::CastOps extension) {
  using namespace PatternMatch;
  const auto extends = [&](Value *value, Value *narrow) {
    if (auto *constant = dyn_cast<Constant>(narrow))
      return ConstantFoldCastInstruction(extension, constant, wide.getType()) == value;
    return match(value, m_NNegZExt(m_Specific(narrow))) ||
           (isa<CastInst>(value) && cast<CastInst>(value)->getOpcode() == extension &&
            cast<CastInst>(value)->getOperand(0) == narrow);
  };
  for (PHINode &narrow : wide.getParent()->phis())
    if (narrow.getType()->isIntegerTy(32) && all_of(wide.blocks(), [&](const BasicBlock *from) {
          return extends(wide.getIncomingValueForBlock(from), narrow.getIncomingValueForBlock(from));
        }))
      return &narrow;
  return nullptr;
}

bool narrow_extended_counters(Function &function) {
  bool has_changed = false;
  for (BasicBlock &block : function)
    for (PHINode &wide : make_early_inc_range(block.phis()))
      for (const Instruction::CastOps extension : {Instruction::SExt, Instruction::ZExt})
        if (PHINode *narrow = wide.getType()->isIntegerTy(64) ? narrow_twin(wide, extension) : nullptr) {
          wide.replaceAllUsesWith(
              IRBuilder<>(&block, block.getFirstInsertionPt()).CreateCast(extension, narrow, wide.getType()));
          wide.eraseFromParent();
          has_changed = true;
          break;
        }
  return has_changed;
}

} // namespace runnel::ir
