#include "targets/cpu/x86/masked_counts.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace runnel::cpu {

void mask_counts(Function &function) {
  for (Instruction &sum : make_early_inc_range(instructions(function))) {
    Value *base = nullptr, *mask = nullptr, *step = nullptr;
    const auto flag = m_CombineAnd(m_Value(step), m_OneUse(m_ZExtOrSExt(m_Value(mask))));
    const auto is_flag = [&] { return mask->getType()->isIntOrIntVectorTy(1); };
    if (!sum.getType()->isVectorTy() ||
        !((match(&sum, m_Add(flag, m_Value(base))) && is_flag()) ||
          (match(&sum, m_CombineOr(m_Add(m_Value(base), flag), m_Sub(m_Value(base), flag))) && is_flag())))
      continue;
    IRBuilder<> builder(&sum);
    const bool rises = isa<ZExtInst>(step) == (sum.getOpcode() == Instruction::Add);
    Value *stepped = builder.CreateAdd(base, ConstantInt::getSigned(sum.getType(), rises ? 1 : -1));
    sum.replaceAllUsesWith(builder.CreateSelect(mask, stepped, base));
    sum.eraseFromParent();
  }
}

} // namespace runnel::cpu
