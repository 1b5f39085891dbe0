#include "targets/cpu/accumulators.h"

#include "protocol/cpu_abi.h"
#include "simd/analysis/operation_costs.h"
#include "targets/cpu/item_signature.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

bool only_adds(const AtomicRMWInst &update) {
  const unsigned bits = update.getType()->getScalarSizeInBits();
  return simd::is_relaxed(update) && update.use_empty() && !update.getType()->isVectorTy() &&
         (bits == 32 || bits == 64) &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::FAdd, AtomicRMWInst::FSub},
                      update.getOperation());
}

/// Empty unless additions of one type are all that the buffer is used for.
SmallVector<AtomicRMWInst *> additions_to(Argument &buffer) {
  SmallVector<AtomicRMWInst *> additions;
  SetVector<Value *> pointers;
  pointers.insert(&buffer);
  for (size_t next = 0; next < pointers.size(); ++next)
    for (const Use &use : pointers[next]->uses()) {
      auto *update = dyn_cast<AtomicRMWInst>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode>(use.getUser()))
        pointers.insert(use.getUser());
      else if (update && only_adds(*update) && (additions.empty() || additions[0]->getType() == update->getType()))
        additions.push_back(update);
      else
        return {};
    }
  const auto is_own = [&](Value *pointer) { return pointers.contains(pointer); };
  for (Value *pointer : pointers)
    if (isa<PHINode>(pointer) && !all_of(cast<PHINode>(pointer)->incoming_values(), is_own)) return {};
  return additions;
}

/// With a branch, where LLVM's lowering would make the store wait for the comparison.
void exchange_plainly(AtomicCmpXchgInst &exchange) {
  IRBuilder<> builder(&exchange);
  Value *place = exchange.getPointerOperand(), *expected = exchange.getCompareOperand();
  Value *old = builder.CreateAlignedLoad(expected->getType(), place, exchange.getAlign());
  Value *is_expected = builder.CreateICmpEQ(old, expected);
  exchange.replaceAllUsesWith(builder.CreateInsertValue(
      builder.CreateInsertValue(PoisonValue::get(exchange.getType()), old, 0), is_expected, 1));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_expected, exchange.getIterator(), false,
                                                   MDBuilder(exchange.getContext()).createLikelyBranchWeights()));
  // A real number then goes to memory straight from its own register.
  Value *wanted = exchange.getNewValOperand();
  builder.CreateAlignedStore(isa<BitCastInst>(wanted) ? cast<User>(wanted)->getOperand(0) : wanted, place,
                             exchange.getAlign());
  exchange.eraseFromParent();
}

} // namespace

std::vector<Accumulator> open_accumulators(Function &item, const LaunchFacts &facts) {
  std::vector<Accumulator> accumulators;
  Argument *owned = ItemSignature::at(item, ItemSignature::index(ItemSignature::OwnedSums));
  for (const auto [index, is_distinct] : enumerate(facts.distinct)) {
    if (!is_distinct || accumulators.size() == most_accumulators) continue;
    const auto additions = additions_to(*ItemSignature::at(item, ItemSignature::first_argument + index));
    if (additions.empty()) continue;
    for (AtomicRMWInst *shared : additions) {
      IRBuilder<> builder(shared);
      Instruction *own_end = nullptr, *shared_end = nullptr;
      SplitBlockAndInsertIfThenElse(
          builder.CreateIsNotNull(builder.CreateAnd(owned, uint64_t{1} << accumulators.size())), shared->getIterator(),
          &own_end, &shared_end);
      auto *own = cast<AtomicRMWInst>(shared->clone());
      own->setSyncScopeID(SyncScope::SingleThread);
      own->insertBefore(own_end->getIterator());
      shared->moveBefore(shared_end->getIterator());
    }
    const Type *type = additions[0]->getType();
    accumulators.push_back({index, type->getScalarSizeInBits() / 8, type->isFloatingPointTy()});
  }
  return accumulators;
}

bool has_other_atomics(Function &item, ArrayRef<Accumulator> accumulators) {
  return any_of(instructions(item), [&](const Instruction &update) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(update) || simd::is_often_idle(update) ||
        getAtomicSyncScopeID(&update) == SyncScope::SingleThread)
      return false;
    const Value *buffer = getUnderlyingObjectAggressive(update.getOperand(0));
    return none_of(accumulators, [&](const Accumulator &sum) {
      return buffer == ItemSignature::at(item, ItemSignature::first_argument + sum.argument);
    });
  });
}

void skip_idle_updates(Function &function) {
  for (Instruction *atomic :
       to_vector(make_pointer_range(make_filter_range(instructions(function), simd::is_often_idle)))) {
    auto &update = cast<AtomicRMWInst>(*atomic);
    IRBuilder<> builder(&update);
    LoadInst *seen = builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
    seen->setAtomic(AtomicOrdering::Monotonic);
    Value *changed = buildAtomicRMWValue(update.getOperation(), builder, seen, update.getValOperand());
    Instruction *jump = SplitBlockAndInsertIfThen(builder.CreateICmpNE(changed, seen), update.getIterator(), false);
    PHINode *old = IRBuilder<>(&update).CreatePHI(update.getType(), 2);
    update.replaceAllUsesWith(old);
    update.moveBefore(jump->getIterator());
    old->addIncoming(seen, seen->getParent());
    old->addIncoming(&update, update.getParent());
  }
}

bool has_locked_atomics(Module &module) {
  return any_of(module, [](Function &function) {
    return any_of(instructions(function),
                  [](const Instruction &access) { return access.isAtomic() && !isa<FenceInst, LoadInst>(access); });
  });
}

void unlock_when_alone(Function &entry) {
  IRBuilder<> builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *field = builder.CreatePtrAdd(entry.getArg(0), builder.getInt64(offsetof(LaunchRecord, is_alone)));
  // Beside a lock, a jump costs nothing.
  MDNode *plain_is_in_line = MDBuilder(entry.getContext()).createBranchWeights(8, 1);
  for (Instruction *locked : to_vector(
           make_pointer_range(make_filter_range(instructions(entry), IsaPred<AtomicRMWInst, AtomicCmpXchgInst>)))) {
    builder.SetInsertPoint(locked);
    Instruction *alone_end = nullptr, *shared_end = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt64Ty(), field)),
                                  locked->getIterator(), &alone_end, &shared_end, plain_is_in_line);
    Instruction *plain = locked->clone();
    plain->insertBefore(alone_end->getIterator());
    PHINode *old = IRBuilder<>(locked).CreatePHI(locked->getType(), 2);
    locked->replaceAllUsesWith(old);
    locked->moveBefore(shared_end->getIterator());
    old->addIncoming(plain, plain->getParent());
    old->addIncoming(locked, locked->getParent());
    if (old->use_empty()) old->eraseFromParent();
    if (auto *update = dyn_cast<AtomicRMWInst>(plain))
      lowerAtomicRMWInst(update);
    else
      exchange_plainly(cast<AtomicCmpXchgInst>(*plain));
  }
}

} // namespace runnel::cpu
