#include "targets/cpu/x86/half_functions.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::cpu {

void compute_half_functions_in_floats(Function &function) {
  for (Instruction &step : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&step);
    if (!call || !call->getType()->isVectorTy() || !call->getType()->getScalarType()->isHalfTy() ||
        !is_contained({Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::sqrt, Intrinsic::floor, Intrinsic::ceil,
                       Intrinsic::trunc, Intrinsic::rint, Intrinsic::roundeven, Intrinsic::round},
                      call->getIntrinsicID()))
      continue;
    IRBuilder<> builder(call);
    Type *floats = call->getType()->getWithNewType(builder.getFloatTy());
    const auto inputs = map_to_vector(call->args(), [&](Value *half) { return builder.CreateFPExt(half, floats); });
    Value *result = builder.CreateIntrinsic(floats, call->getIntrinsicID(), inputs, call);
    call->replaceAllUsesWith(builder.CreateFPTrunc(result, call->getType()));
    call->eraseFromParent();
  }
}

} // namespace runnel::cpu
