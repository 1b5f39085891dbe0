#include "targets/nvptx/differences.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace runnel::cuda {
namespace {

/// In 32 bits, or null.
Value *absolute_difference(Instruction &value) {
  using namespace PatternMatch;
  Value *a = nullptr, *b = nullptr;
  const bool is_signed = match(&value, m_Sub(m_SMax(m_Value(a), m_Value(b)), m_c_SMin(m_Deferred(a), m_Deferred(b))));
  if (!is_signed && !match(&value, m_Sub(m_UMax(m_Value(a), m_Value(b)), m_c_UMin(m_Deferred(a), m_Deferred(b)))) &&
      !match(&value, m_Intrinsic<Intrinsic::abs>(m_Sub(m_ZExt(m_Value(a)), m_ZExt(m_Value(b))))))
    return nullptr;
  IRBuilder<> builder(&value);
  Value *left = builder.CreateIntCast(a, builder.getInt32Ty(), is_signed);
  Value *right = builder.CreateIntCast(b, builder.getInt32Ty(), is_signed);
  return builder.CreateIntrinsic(is_signed ? Intrinsic::nvvm_sad_i : Intrinsic::nvvm_sad_ui,
                                 {left, right, builder.getInt32(0)});
}

} // namespace

void use_absolute_differences(Function &function) {
  SmallVector<WeakTrackingVH> unused;
  for (Instruction &value : instructions(function)) {
    Value *word = value.getType()->isIntegerTy() && value.getType()->getIntegerBitWidth() <= 32
                      ? absolute_difference(value)
                      : nullptr;
    if (!word) continue;
    // It fits the narrow type without a sign, so extending that again would only cost an instruction.
    for (User *user : value.users())
      if (isa<ZExtInst>(user) && user->getType() == word->getType()) {
        user->replaceAllUsesWith(word);
        unused.emplace_back(user);
      }
    value.replaceAllUsesWith(IRBuilder<>(&value).CreateTrunc(word, value.getType()));
    unused.emplace_back(&value);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

} // namespace runnel::cuda
