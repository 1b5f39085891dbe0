#include "simd/transform/scalar_edges.h"

#include "ir/helpers.h"
#include "simd/analysis/layout_choice.h"
#include "simd/item_function.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Whether it goes on from group to group, as a global id does. A local one meets its bound in every group.
bool runs_across_groups(const Value *id) {
  SetVector<const Value *> sources;
  sources.insert(id);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (const auto *parameter = dyn_cast<Argument>(sources[next]);
        parameter && parameter->getArgNo() >= fixed_param_count)
      return true;
    if (!isa<Instruction>(sources[next])) continue;
    const auto *step = cast<Instruction>(sources[next]);
    if (step->isIntDivRem() || is_contained({Instruction::And, Instruction::Xor}, step->getOpcode())) continue;
    sources.insert_range(step->operands());
  }
  return false;
}

/// Whether the condition changes in only a few places along each row and column of the launch.
bool is_bound(const Value *condition, const ShapeAnalysis &tile, unsigned depth = 0) {
  using namespace PatternMatch;
  constexpr unsigned deepest = 8;
  if (tile.is_uniform(condition)) return true;
  if (depth == deepest) return false;
  const Value *a = nullptr, *b = nullptr;
  if (match(condition, m_LogicalOp(m_Value(a), m_Value(b))))
    return is_bound(a, tile, depth + 1) && is_bound(b, tile, depth + 1);
  if (match(condition, m_CombineOr(m_Not(m_Value(a)), m_Freeze(m_Value(a))))) return is_bound(a, tile, depth + 1);
  return isa<ICmpInst>(condition) && all_of(cast<ICmpInst>(condition)->operands(), [&](const Value *side) {
           return tile.is_uniform(side) || (tile.shape(side).has_stride() && runs_across_groups(side));
         });
}

/// At how many places along a row a bound changes.
unsigned crossings(const Value *bound, const ShapeAnalysis &tile) {
  using namespace PatternMatch;
  if (tile.is_uniform(bound)) return 0;
  const bool is_test = isa<ICmpInst>(bound);
  unsigned count = 0;
  for (const Value *side : cast<Instruction>(bound)->operands()) {
    if (!is_test)
      count += crossings(side, tile);
    else if (!tile.is_uniform(side) && tile.shape(side).stride)
      count += match(side, m_Add(m_Value(), m_Negative())) ? 2 : 1; // `x - 1 < 98` is `x >= 1 && x < 99`.
  }
  return count;
}

/// The divergent branches on bounds that a tile reaches whole, and before any side effect.
SmallVector<BranchInst *> leading_bounds(const ShapeAnalysis &tile) {
  const BlockOrder &order = tile.order();
  SmallPtrSet<const BasicBlock *, 8> harmless;
  SmallVector<BranchInst *> bounds;
  for (BasicBlock *block : order.blocks()) {
    auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || !all_of(predecessors(block), [&](const BasicBlock *from) { return harmless.contains(from); }) ||
        any_of(*block, [](const Instruction &instruction) { return instruction.mayHaveSideEffects(); }))
      continue;
    if (tile.branch_diverges(block)) {
      if (!is_bound(branch->getCondition(), tile)) continue;
      bounds.push_back(branch);
    }
    harmless.insert(block);
  }
  return bounds;
}

void take_together(BranchInst &branch, BasicBlock &edge) {
  Module &module = *branch.getModule();
  BasicBlock *block = branch.getParent(), *taken = branch.getSuccessor(0), *other = branch.getSuccessor(1);
  BasicBlock *second_test = BasicBlock::Create(module.getContext(), "none", block->getParent());
  IRBuilder<> builder(&branch);
  Value *condition = builder.CreateFreeze(branch.getCondition());
  builder.CreateCondBr(builder.CreateCall(declare_all(module), condition), taken, second_test);
  branch.eraseFromParent();
  builder.SetInsertPoint(second_test);
  builder.CreateCondBr(builder.CreateCall(declare_all(module), builder.CreateNot(condition)), other, &edge,
                       MDBuilder(module.getContext()).createLikelyBranchWeights());
  other->replacePhiUsesWith(block, second_test);
}

} // namespace

BasicBlock &add_edge_block(Function &kernel) {
  IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "edge", &kernel));
  builder.CreateCall(declare_edge(*kernel.getParent()));
  return *builder.CreateRetVoid()->getParent();
}

Function *split_off_edges(const ShapeAnalysis &tile) {
  Function &kernel = *tile.order()[0]->getParent();
  const Layout &layout = tile.layout();
  const Options &options = tile.options();
  if (layout.column_dimension == Layout::linear || !ir::helpers_of(kernel).empty() ||
      kernel.getInstructionCount() > options.target.costs.limits.scalar_edge_region)
    return nullptr;
  // Rows of a known length that do not fill their tiles have an edge in every group.
  const bool ragged = is_ragged(layout, options);
  if (ragged && options.local_size[layout.column_dimension]) return nullptr;
  const SmallVector<BranchInst *> bounds = leading_bounds(tile);
  if (bounds.empty() && !ragged) return nullptr;
  // A stencil's margins lie within a tile at both ends of every row, whatever the launch's size.
  unsigned edges = 0;
  for (const BranchInst *bound : bounds) edges += crossings(bound->getCondition(), tile);
  if (edges > 1) return nullptr;

  ValueToValueMapTy values;
  Function *copy = CloneFunction(&kernel, values);
  BasicBlock &edge = add_edge_block(kernel);
  for (BranchInst *branch : bounds)
    if (branch->getSuccessor(0) != branch->getSuccessor(1)) take_together(*branch, edge);
  return copy;
}

} // namespace runnel::simd
