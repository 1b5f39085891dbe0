#include "ir/common_stores.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace runnel::ir {
namespace {

/// Null unless nothing after it could tell whether it has happened.
StoreInst *final_store(BasicBlock &block) {
  if (!isa<BranchInst>(block.getTerminator()) || block.getTerminator()->getNumSuccessors() != 1) return nullptr;
  for (Instruction &step : reverse(block)) {
    if (auto *store = dyn_cast<StoreInst>(&step)) return store->isSimple() ? store : nullptr;
    if (step.mayReadOrWriteMemory() || step.mayHaveSideEffects()) break;
  }
  return nullptr;
}

/// One value for each way.
using Twins = SmallVector<Value *, 4>;

Twins operands_of(const Twins &twins, unsigned operand) {
  return to_vector<4>(map_range(twins, [&](Value *twin) { return cast<User>(twin)->getOperand(operand); }));
}

bool are_alike(const Twins &twins, unsigned depth) {
  constexpr unsigned deepest = 8;
  if (all_equal(twins)) return true;
  const auto *first = dyn_cast<Instruction>(twins[0]);
  if (depth == deepest || !isa_and_nonnull<GetElementPtrInst, CastInst, BinaryOperator>(first) || first->isIntDivRem())
    return false;
  const auto is_like_first = [&](const Value *twin) {
    return isa<Instruction>(twin) && cast<Instruction>(twin)->isSameOperationAs(first);
  };
  return all_of(twins, is_like_first) && all_of(seq(first->getNumOperands()), [&](unsigned operand) {
           return are_alike(operands_of(twins, operand), depth + 1);
         });
}

Value *compute_once(IRBuilder<> &builder, const Twins &twins) {
  if (all_equal(twins)) return twins[0];
  Instruction *copy = cast<Instruction>(twins[0])->clone();
  for (const Value *twin : twins) copy->andIRFlags(twin);
  for (Use &operand : copy->operands()) operand = compute_once(builder, operands_of(twins, operand.getOperandNo()));
  return builder.Insert(copy);
}

bool sink_one(BasicBlock &join) {
  Twins stores;
  for (BasicBlock *way : predecessors(&join))
    if (!stores.emplace_back(final_store(*way)) ||
        !cast<StoreInst>(stores.back())->isSameOperationAs(cast<StoreInst>(stores[0])))
      return false;
  if (stores.size() < 2 || !are_alike(operands_of(stores, 1), 0)) return false;
  auto &first = *cast<StoreInst>(stores[0]);
  IRBuilder<> builder(&join, join.begin());
  PHINode *value = builder.CreatePHI(first.getValueOperand()->getType(), stores.size());
  builder.SetInsertPoint(&join, join.getFirstInsertionPt());
  builder.SetCurrentDebugLocation(first.getDebugLoc());
  builder.CreateAlignedStore(value, compute_once(builder, operands_of(stores, 1)), first.getAlign());
  for (Value *twin : stores) {
    auto *store = cast<StoreInst>(twin);
    value->addIncoming(store->getValueOperand(), store->getParent());
    store->eraseFromParent();
  }
  return true;
}

} // namespace

bool sink_common_stores(Function &function) {
  constexpr unsigned most_stores = 64; // For a join, as each takes a walk over its ways.
  bool has_changed = false;
  SmallPtrSet<const BasicBlock *, 32> visited;
  for (BasicBlock *join : ReversePostOrderTraversal(&function)) {
    // In a loop's header, a value would be that of another trip.
    if (all_of(predecessors(join), [&](const BasicBlock *way) { return visited.contains(way); }))
      for (unsigned sunk = 0; sunk < most_stores && sink_one(*join); ++sunk) has_changed = true;
    visited.insert(join);
  }
  return has_changed;
}

} // namespace runnel::ir
