#include "targets/cpu/primitives.h"

#include "ir/tethers.h"
#include "simd/item_function.h"
#include "targets/cpu/instruction_set.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

Value *estimate_rsqrt(IRBuilder<> &builder, Value *x) {
  if (!x->getType()->isVectorTy())
    return builder.CreateExtractElement(instruction_set().estimate_rsqrt(builder, builder.CreateVectorSplat(4, x)),
                                        uint64_t{0});
  const unsigned lanes = cast<FixedVectorType>(x->getType())->getNumElements();
  const unsigned step = std::clamp(lanes, 4U, HostTarget::get().simd.vector_bytes / 4), used = std::min(lanes, step);
  SmallVector<Value *> pieces;
  for (unsigned first = 0; first < lanes; first += step) {
    Value *piece = builder.CreateShuffleVector(x, createSequentialMask(first, used, step - used));
    pieces.push_back(builder.CreateShuffleVector(instruction_set().estimate_rsqrt(builder, piece),
                                                 createSequentialMask(0, used, 0)));
  }
  return pieces.size() == 1 ? pieces[0] : concatenateVectors(builder, pieces);
}

void unlock(Instruction &atomic) {
  if (auto *update = dyn_cast<AtomicRMWInst>(&atomic))
    lowerAtomicRMWInst(update);
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&atomic))
    lowerAtomicCmpXchgInst(exchange);
  else if (auto *store = dyn_cast<StoreInst>(&atomic))
    store->setAtomic(AtomicOrdering::NotAtomic);
}

} // namespace

void lower_primitives(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledOperand()->getName().starts_with("__runnel_rsqrt_estimate")) {
      IRBuilder<> builder(call);
      call->replaceAllUsesWith(estimate_rsqrt(builder, call->getArgOperand(0)));
      call->eraseFromParent();
    } else if (call && call->getCalledOperand()->getName() == simd::permute_name) {
      IRBuilder<> builder(call);
      call->replaceAllUsesWith(instruction_set().permute_words(builder, call->getArgOperand(0), call->getArgOperand(1),
                                                               call->getArgOperand(2)));
      call->eraseFromParent();
    } else if (call && call->getCalledOperand()->getName() == ir::never_name) {
      call->replaceAllUsesWith(ConstantInt::getFalse(call->getType()));
      call->eraseFromParent();
    } else if (instruction.isAtomic() && getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread) {
      unlock(instruction);
    }
  }
}

} // namespace runnel::cpu
