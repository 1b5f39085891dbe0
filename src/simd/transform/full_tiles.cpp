#include "simd/transform/full_tiles.h"

#include "ir/helpers.h"
#include "simd/analysis/usual_outcomes.h"
#include "simd/item_function.h"
#include "simd/transform/interior.h"
#include "simd/transform/region_start.h"
#include "simd/transform/scalar_edges.h"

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

/// Returns the first.
BasicBlock &copy_blocks(const BlockOrder &order) {
  ValueToValueMapTy copies;
  SmallVector<BasicBlock *> blocks;
  for (BasicBlock *block : order.blocks())
    copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, ".general", block->getParent()));
  remapInstructionsInBlocks(blocks, copies);
  return *blocks[0];
}

} // namespace

bool may_narrow_edges(const ShapeAnalysis &group) {
  constexpr uint64_t long_row = 512;
  const BlockOrder &order = group.order();
  const uint64_t row = group.options().local_limit[0];
  // A loop needs several parts to hide its latency.
  if (!order.loops().empty() || (row && row < long_row) || group.options().sub_group_size ||
      !ir::helpers_of(*order[0]->getParent()).empty())
    return false;
  const DenseSet<const Value *> known = known_at_start(order);
  return all_of(leading_guards(group),
                [&](const Guard &guard) { return known.contains(guard.block->getTerminator()->getOperand(0)); });
}

bool add_full_tile_path(const ShapeAnalysis &group, bool leaves_edges) {
  const BlockOrder &order = group.order();
  Function &region = *order[0]->getParent();
  const SmallVector<Guard> guards = leading_guards(group);
  if (region.getInstructionCount() > group.options().target.costs.limits.full_tile_region) return false;
  const SmallVector<Instruction *> indices = indices_with_edges(order, group.options());
  auto outcomes = usual_outcomes(group);
  if (guards.empty() && indices.empty() && outcomes.empty()) return false;

  BasicBlock &general = leaves_edges ? add_edge_block(region) : copy_blocks(order);
  for (const auto [block, side] : guards) {
    auto *branch = cast<BranchInst>(block->getTerminator());
    IRBuilder<> builder(branch);
    Value *passes = side == 0 ? branch->getCondition() : builder.CreateNot(branch->getCondition());
    builder.CreateCondBr(builder.CreateCall(declare_all(*region.getParent()), passes), branch->getSuccessor(side),
                         &general, MDBuilder(region.getContext()).createLikelyBranchWeights());
    branch->getSuccessor(1 - side)->removePredecessor(block, true);
    branch->eraseFromParent();
  }
  if (!indices.empty() || !outcomes.empty()) require_interior(indices, outcomes, general);
  return true;
}

} // namespace runnel::simd
