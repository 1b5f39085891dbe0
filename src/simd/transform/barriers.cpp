#include "simd/transform/barriers.h"

#include "simd/item_function.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::simd {

bool has_barrier(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &call) { return primitive_of(call) == Primitive::Barrier; });
}

bool has_barriers(const Function &item) { return any_of(make_pointer_range(item), has_barrier); }

void limit_region_overlap(const ShapeAnalysis &group) {
  constexpr size_t most_copies = 4;
  DenseMap<const BasicBlock *, SmallPtrSet<const BasicBlock *, most_copies>> regions_leaving;
  for (BasicBlock *block : group.order().blocks()) {
    SmallPtrSet<const BasicBlock *, most_copies> regions;
    for (const BasicBlock *from : predecessors(block)) regions.insert_range(regions_leaving[from]);
    const bool adds =
        regions.size() > most_copies && !group.is_masked(block) && succ_size(block) > 1 && !has_barrier(block);
    if (adds) {
      IRBuilder<> builder(block, block->getFirstInsertionPt());
      builder.CreateCall(declare_barrier(*block->getModule()), builder.getInt32(0));
    }
    if (block->isEntryBlock() || has_barrier(block)) regions = {block};
    regions_leaving[block] = std::move(regions);
  }
}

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
