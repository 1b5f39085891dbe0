#include "targets/cpu/guarded_stores.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

constexpr unsigned spare_bytes = 64;

/// Whether a scalar comes of what the loop loads in the same trip.
bool comes_of_data(const Value *value, const Loop &loop, unsigned depth = 0) {
  constexpr unsigned longest_chain = 5;
  const auto *step = dyn_cast<Instruction>(value);
  if (!step || isa<PHINode>(step) || !loop.contains(step) || depth > longest_chain) return false;
  if (step->getType()->isVectorTy() && step->getType()->isIntOrIntVectorTy(1)) return false;
  return isa<LoadInst>(step) ||
         any_of(step->operands(), [&](const Value *input) { return comes_of_data(input, loop, depth + 1); });
}

bool is_small_store(const Instruction &instruction) {
  return isa<StoreInst>(instruction) && !instruction.isAtomic() &&
         instruction.getDataLayout().getTypeStoreSize(instruction.getOperand(0)->getType()) <= spare_bytes;
}

bool is_guarded_stores(const BasicBlock &side, const LoopInfo &loops) {
  constexpr size_t most_instructions = 16;
  const BasicBlock *fork = side.getSinglePredecessor(), *join = side.getSingleSuccessor();
  const Loop *loop = loops.getLoopFor(&side);
  const auto *branch = fork ? dyn_cast<BranchInst>(fork->getTerminator()) : nullptr;
  if (!loop || !branch || !join || branch->isUnconditional() || !is_contained(successors(fork), join) ||
      hasBranchWeightMD(*branch) || side.size() > most_instructions)
    return false;
  const auto may_always_run = [](const Instruction &step) {
    return is_small_store(step) || (!step.mayReadFromMemory() && isSafeToSpeculativelyExecute(&step));
  };
  return any_of(side, is_small_store) && all_of(drop_end(side), may_always_run) &&
         comes_of_data(branch->getCondition(), *loop);
}

SmallVector<BasicBlock *> guarded_stores_of(Function &function) {
  const LoopInfo loops((DominatorTree(function)));
  return to_vector(make_pointer_range(
      make_filter_range(function, [&](const BasicBlock &side) { return is_guarded_stores(side, loops); })));
}

/// Whether it stores two values that were just loaded, each in the other's place.
bool is_swap(const BasicBlock &side) {
  SmallVector<const StoreInst *> stores;
  for (const Instruction &step : side)
    if (const auto *store = dyn_cast<StoreInst>(&step)) stores.push_back(store);
  const auto takes_from = [](const StoreInst *store, const StoreInst *other) {
    using namespace PatternMatch;
    const Value *value = store->getValueOperand();
    if (match(value, m_CombineOr(m_Freeze(m_Value()), m_Intrinsic<Intrinsic::arithmetic_fence>())))
      value = cast<Instruction>(value)->getOperand(0);
    const auto *load = dyn_cast<LoadInst>(value);
    return load && load->getPointerOperand() == other->getPointerOperand();
  };
  return stores.size() >= 2 && takes_from(stores[0], stores[1]) && takes_from(stores[1], stores[0]);
}

/// Or LLVM may make a branch of it.
void keep_as_select(SelectInst *choice) {
  choice->setMetadata(LLVMContext::MD_unpredictable, MDNode::get(choice->getContext(), {}));
}

/// Selects by which data decides where a loop's next trip goes on, as in a binary search.
SmallVector<SelectInst *> steering_selects_of(Function &function) {
  const LoopInfo loops((DominatorTree(function)));
  SmallVector<SelectInst *> selects;
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && loop->getLoopLatch())
      for (const PHINode &phi : loop->getHeader()->phis())
        if (auto *choice = dyn_cast<SelectInst>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
            choice && choice->getType()->isIntOrPtrTy() && comes_of_data(choice->getCondition(), *loop))
          selects.push_back(choice);
  return selects;
}

void unguard(BasicBlock &side, AllocaInst &spare) {
  BasicBlock &fork = *side.getSinglePredecessor(), &join = *side.getSingleSuccessor();
  auto &branch = cast<BranchInst>(*fork.getTerminator());
  IRBuilder<> builder(&branch);
  const auto choose = [&](Value *if_taken, Value *otherwise) {
    if (branch.getSuccessor(1) == &side) std::swap(if_taken, otherwise);
    SelectInst *choice = builder.Insert(SelectInst::Create(branch.getCondition(), if_taken, otherwise));
    keep_as_select(choice);
    return choice;
  };
  for (Instruction &step : make_early_inc_range(drop_end(side))) {
    step.dropUBImplyingAttrsAndUnknownMetadata();
    if (auto *store = dyn_cast<StoreInst>(&step)) {
      Value *address = store->getPointerOperand();
      store->setOperand(1, choose(address, builder.CreateAddrSpaceCast(&spare, address->getType())));
      store->setAlignment(std::min(store->getAlign(), spare.getAlign()));
    }
    step.moveBefore(branch.getIterator());
  }
  for (PHINode &phi : join.phis()) {
    Value *if_taken = phi.removeIncomingValue(&side, false), *otherwise = phi.getIncomingValueForBlock(&fork);
    if (if_taken != otherwise) phi.setIncomingValueForBlock(&fork, choose(if_taken, otherwise));
  }
  builder.CreateBr(&join);
  branch.eraseFromParent();
  side.eraseFromParent();
}

void unguard_all(ArrayRef<BasicBlock *> sides) {
  if (sides.empty()) return;
  IRBuilder<> builder(&sides[0]->getParent()->getEntryBlock().front());
  AllocaInst *spare = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), spare_bytes));
  spare->setAlignment(Align(spare_bytes));
  for (BasicBlock *side : sides) unguard(*side, *spare);
}

} // namespace

bool has_avoidable_branches(Function &function) {
  return !guarded_stores_of(function).empty() || !steering_selects_of(function).empty();
}

void avoid_branches(Function &function) {
  for_each(steering_selects_of(function), keep_as_select);
  unguard_all(guarded_stores_of(function));
}

void unguard_swaps(Function &function) {
  unguard_all(filter_to_vector(guarded_stores_of(function), [](const BasicBlock *side) { return is_swap(*side); }));
}

} // namespace runnel::cpu
