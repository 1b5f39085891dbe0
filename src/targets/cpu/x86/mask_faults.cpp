#include "targets/cpu/x86/mask_faults.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

/// LLVM makes this a plain store too, but forgets a truncation that it had folded in, and writes too many bytes.
void lower_single_lane_store(IntrinsicInst &store) {
  Value *mask = store.getArgOperand(2);
  const APInt lanes = isa<Constant>(mask) ? possiblyDemandedEltsInMask(mask) : APInt();
  if (!lanes.isPowerOf2()) return;
  IRBuilder<> builder(&store);
  Value *value = builder.CreateExtractElement(store.getArgOperand(0), lanes.logBase2());
  builder.CreateAlignedStore(
      value, builder.CreateConstGEP1_32(value->getType(), store.getArgOperand(1), lanes.logBase2()), Align(1));
  store.eraseFromParent();
}

/// LLVM folds a masked load into any instruction with the same mask, though a shuffle reads its whole operand. And it
/// may take the load out of any other again, without the mask.
void keep_load_apart(IntrinsicInst &load) {
  Type *type = load.getType();
  const uint64_t size = load.getDataLayout().getTypeStoreSize(type);
  // A shorter vector is padded, which gives its load a mask of its own.
  if (size < 16 || size % 4 != 0) return;
  const auto uses = to_vector(make_pointer_range(load.uses()));
  IRBuilder<> builder(load.getNextNode());
  Value *bits =
      type->isPtrOrPtrVectorTy() ? builder.CreatePtrToInt(&load, load.getDataLayout().getIntPtrType(type)) : &load;
  // The fence costs no instruction, but takes only real numbers.
  Type *reals = FixedVectorType::get(builder.getFloatTy(), size / 4);
  Value *fenced = builder.CreateArithmeticFence(builder.CreateBitCast(bits, reals), reals);
  fenced = builder.CreateBitOrPointerCast(builder.CreateBitCast(fenced, bits->getType()), type);
  for (Use *use : uses) use->set(fenced);
}

/// LLVM loses the constant lanes of a shuffle of a broadcast mask, so they are put in by `and` and `or`.
void blend_mask_by_logic(ShuffleVectorInst &shuffle) {
  if (isa<Constant>(shuffle.getOperand(0))) shuffle.commute();
  const auto *known = dyn_cast<Constant>(shuffle.getOperand(1));
  if (!known || isa<UndefValue>(known)) return;
  const int length = static_cast<int>(cast<FixedVectorType>(known->getType())->getNumElements());
  IRBuilder<> builder(&shuffle);
  SmallVector<int> sources;
  SmallVector<Constant *> kept, set;
  for (const auto [lane, source] : enumerate(shuffle.getShuffleMask())) {
    const bool is_variable = source >= 0 && source < length;
    sources.push_back(is_variable ? source : static_cast<int>(lane) % length);
    kept.push_back(builder.getInt1(is_variable));
    set.push_back(builder.getInt1(source >= length && known->getAggregateElement(source - length)->isOneValue()));
  }
  Value *moved = builder.CreateFreeze(builder.CreateShuffleVector(shuffle.getOperand(0), sources));
  shuffle.replaceAllUsesWith(
      builder.CreateOr(builder.CreateAnd(moved, ConstantVector::get(kept)), ConstantVector::get(set)));
  shuffle.eraseFromParent();
}

} // namespace

void avoid_mask_faults(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *access = dyn_cast<IntrinsicInst>(&instruction);
    if (access && access->getIntrinsicID() == Intrinsic::masked_store)
      lower_single_lane_store(*access);
    else if (access && access->getIntrinsicID() == Intrinsic::masked_load)
      keep_load_apart(*access);
    else if (isa<ShuffleVectorInst>(instruction) && instruction.getType()->isIntOrIntVectorTy(1))
      blend_mask_by_logic(cast<ShuffleVectorInst>(instruction));
  }
}

} // namespace runnel::cpu
