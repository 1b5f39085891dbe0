#include "simd/transform/barriers.h"

#include "simd/item_function.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::simd {

Barriers isolate_barriers(Function &item) {
  SmallVector<Instruction *> calls;
  for (Instruction &instruction : instructions(item))
    if (primitive_of(instruction) == Primitive::Barrier) calls.push_back(&instruction);
  Barriers barriers;
  for (Instruction *call : calls) barriers.push_back(call->getParent()->splitBasicBlock(call, "after_barrier"));
  return barriers;
}

template <class Neighbours>
static DenseSet<const BasicBlock *> closure(SmallVector<const BasicBlock *> pending, Neighbours neighbours) {
  DenseSet<const BasicBlock *> reached;
  while (!pending.empty()) {
    const BasicBlock *block = pending.pop_back_val();
    if (reached.insert(block).second) append_range(pending, neighbours(block));
  }
  return reached;
}

bool barrier_between(const Barriers &barriers, ArrayRef<Instruction *> instructions) {
  if (barriers.empty()) return false;
  SmallVector<const BasicBlock *> holders, following;
  for (const Instruction *instruction : instructions) {
    holders.push_back(instruction->getParent());
    append_range(following, successors(instruction->getParent()));
  }
  const auto after = closure(following, [](const BasicBlock *block) { return successors(block); });
  const auto before = closure(holders, [](const BasicBlock *block) { return predecessors(block); });
  return any_of(barriers, [&](const BasicBlock *block) { return after.contains(block) && before.contains(block); });
}

DenseSet<const BasicBlock *> live_in_blocks(const Instruction &value) {
  const auto is_elsewhere = [&](const BasicBlock *block) { return block != value.getParent(); };
  SmallVector<const BasicBlock *> users;
  for (const Use &use : value.uses()) {
    const auto *phi = dyn_cast<PHINode>(use.getUser());
    const BasicBlock *block = phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
    if (is_elsewhere(block)) users.push_back(block);
  }
  return closure(users, [&](const BasicBlock *block) { return make_filter_range(predecessors(block), is_elsewhere); });
}

} // namespace runnel::simd
