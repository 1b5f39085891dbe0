#include "simd/transform/full_tiles.h"

#include "simd/analysis/usual_outcomes.h"
#include "simd/item_function.h"
#include "simd/transform/interior.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::simd {
namespace {

struct Guard {
  BasicBlock *block;
  unsigned busy_side;
};

uint64_t work_under(BasicBlock *top, const BlockOrder &order) {
  SmallVector<BasicBlock *> blocks;
  order.dominators().getDescendants(top, blocks);
  uint64_t work = 0;
  for (const BasicBlock *block : blocks) work += block->size() << std::min(3 * order.loops().getLoopDepth(block), 20U);
  return work;
}

/// Up to the first side effect, because a tile that fails one starts again in the general code.
SmallVector<Guard> leading_guards(const ShapeAnalysis &group) {
  const BlockOrder &order = group.order();
  SmallVector<Guard> guards;
  for (BasicBlock *block = order[0]; !order.loops().getLoopFor(block);) {
    const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || any_of(*block, [](const Instruction &instruction) { return instruction.mayHaveSideEffects(); }))
      break;
    unsigned side = 0;
    if (branch->isConditional()) {
      const auto work = [&](unsigned which) {
        BasicBlock *successor = branch->getSuccessor(which);
        return successor->getSinglePredecessor() ? work_under(successor, order) : 0;
      };
      side = work(1) > work(0);
      const uint64_t rest = work_under(block, order) - block->size() - work(side);
      if (work(side) <= rest) break;
      if (group.branch_diverges(block)) guards.push_back({block, side});
    }
    block = branch->getSuccessor(side);
  }
  return guards;
}

} // namespace

bool add_full_tile_path(const ShapeAnalysis &group) {
  const BlockOrder &order = group.order();
  Function &region = *order[0]->getParent();
  const SmallVector<Guard> guards = leading_guards(group);
  if (region.getInstructionCount() > group.options().target.costs.limits.full_tile_region) return false;
  const SmallVector<Instruction *> indices = indices_with_edges(order, group.options());
  auto outcomes = usual_outcomes(group);
  if (guards.empty() && indices.empty() && outcomes.empty()) return false;

  ValueToValueMapTy copies;
  SmallVector<BasicBlock *> general;
  for (BasicBlock *block : order.blocks())
    copies[block] = general.emplace_back(CloneBasicBlock(block, copies, ".general", &region));
  remapInstructionsInBlocks(general, copies);

  for (const auto [block, side] : guards) {
    auto *branch = cast<BranchInst>(block->getTerminator());
    IRBuilder<> builder(branch);
    Value *passes = side == 0 ? branch->getCondition() : builder.CreateNot(branch->getCondition());
    builder.CreateCondBr(builder.CreateCall(declare_all(*region.getParent()), passes), branch->getSuccessor(side),
                         general[0], MDBuilder(region.getContext()).createLikelyBranchWeights());
    branch->getSuccessor(1 - side)->removePredecessor(block, true);
    branch->eraseFromParent();
  }
  if (!indices.empty() || !outcomes.empty()) require_interior(indices, outcomes, *general[0]);
  return true;
}

} // namespace runnel::simd
