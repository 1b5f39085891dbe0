#include "targets/nvptx/pinned_flags.h"

#include "targets/nvptx/special_registers.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::cuda {
namespace {

bool is_flag_of_lasting_condition(const Instruction &flag) {
  const bool has_two_values = isa<SelectInst>(flag) ? all_of(drop_begin(flag.operands()), IsaPred<Constant>)
                                                    : isa<ZExtInst, SExtInst, UIToFPInst, SIToFPInst>(flag);
  Type *type = flag.getType();
  if (!has_two_values || !flag.getOperand(0)->getType()->isIntegerTy(1) || type->isIntegerTy(1) ||
      !(type->isIntegerTy() || type->isFloatingPointTy()))
    return false;
  const auto *condition = dyn_cast<Instruction>(flag.getOperand(0));
  return condition && condition->isUsedOutsideOfBlock(condition->getParent());
}

Value *value_where(bool holds, const Instruction &flag) {
  if (isa<SelectInst>(flag)) return flag.getOperand(holds ? 1 : 2);
  return ConstantFoldCastOperand(flag.getOpcode(), ConstantInt::getBool(flag.getContext(), holds), flag.getType(),
                                 flag.getDataLayout());
}

} // namespace

void pin_flags(Function &function) {
  const LoopInfo loops{DominatorTree(function)};
  DenseMap<const BasicBlock *, Value *> zeros;
  for (Instruction *flag :
       to_vector(make_pointer_range(make_filter_range(instructions(function), is_flag_of_lasting_condition)))) {
    if (loops.getLoopFor(flag->getParent())) continue;
    IRBuilder<> builder(flag);
    Value *&zero = zeros[flag->getParent()];
    if (!zero) zero = builder.CreateLShr(read_opaque_register(builder, "%smid"), 31);
    Type *bits = builder.getIntNTy(flag->getType()->getScalarSizeInBits());
    Value *pinned =
        builder.CreateXor(builder.CreateZExtOrTrunc(zero, bits), builder.CreateBitCast(value_where(true, *flag), bits));
    flag->replaceAllUsesWith(builder.CreateSelect(flag->getOperand(0), builder.CreateBitCast(pinned, flag->getType()),
                                                  value_where(false, *flag)));
    flag->eraseFromParent();
  }
}

} // namespace runnel::cuda
