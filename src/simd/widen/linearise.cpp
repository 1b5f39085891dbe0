#include "simd/widen/linearise.h"

#include "ir/helpers.h"
#include "simd/analysis/rare_edges.h"
#include "simd/item_function.h"
#include "simd/widen/arithmetic.h"
#include "simd/widen/calls.h"
#include "simd/widen/collectives.h"
#include "simd/widen/idle_updates.h"
#include "simd/widen/memory.h"
#include "simd/widen/per_lane.h"
#include "support/invariant.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace runnel::simd {
namespace {

bool is_hint(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty();
}

/// Whether running it once does for the whole tile.
bool acts_once(const Tile &tile, const Instruction &instruction) {
  return isa<StoreInst, FenceInst, MemSetInst, MemCpyInst>(instruction) &&
         all_of(instruction.operands(), [&](const Value *operand) { return tile.shapes.is_uniform(operand); });
}

void widen_instruction(Tile &tile, const Instruction &instruction) {
  if (is_hint(instruction) || widen_collective(tile, instruction)) return;
  if (acts_once(tile, instruction)) {
    emit_copy(tile, instruction, [&](const Use &use) { return tile.scalar(use); });
    return;
  }
  if (tile.shapes.shape(&instruction).is_strided()) return widen_strided(tile, instruction);
  if (ir::helper_called_by(instruction)) return tile.helpers.widen_call(tile, cast<CallInst>(instruction));
  if (isa<StoreInst>(instruction) && is_plain_access(instruction))
    return widen_flat_store(tile, cast<StoreInst>(instruction));
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    if (widen_shared_atomic(tile, *update) || widen_idle_update(tile, *update)) return;
  if (!widen_arithmetic(tile, instruction)) widen_per_lane(tile, instruction);
}

void widen_body(Tile &tile, BasicBlock &block) {
  const auto groups = group_accesses(block, tile.shapes);
  for (const Instruction &instruction : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
    tile.builder.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (const auto group = groups.find(&instruction); group != groups.end())
      widen_accesses(tile, group->second);
    else if (!is_plain_access(instruction) || tile.shapes.is_uniform(getLoadStorePointerOperand(&instruction)))
      widen_instruction(tile, instruction);
  }
  tile.builder.SetCurrentDebugLocation(block.getTerminator()->getDebugLoc());
}

class Lineariser {
public:
  explicit Lineariser(Tile &tile)
      : tile_(tile), builder_(tile.builder), order_(tile.shapes.order()), plan_(tile.shapes.plan()),
        masks_(order_.size()), dominated_(order_.size()), mask_variables_(order_.size()) {
    masks_[0] = tile.mask;
    for (unsigned block = 0; block < order_.size(); ++block) {
      heads_.push_back(tile.new_block(order_[block]->getName()));
      if (block != 0) declare_variables(block);
    }
  }

  std::vector<AllocaInst *> run() {
    end_ = tile_.new_block("tile_done");
    builder_.CreateBr(heads_[0]);
    for (unsigned block = 0; block < order_.size(); ++block) {
      enter(block);
      if (primitive_of(order_[block]->front()) == Primitive::Edge) {
        invariant(tile_.edge && tile_.mask.empty(), "a tile starts again as a whole");
        builder_.CreateBr(tile_.edge);
        continue;
      }
      widen_body(tile_, *order_[block]);
      leave(block);
      builder_.SetCurrentDebugLocation({});
    }
    builder_.SetInsertPoint(end_);
    return std::move(variables_);
  }

private:
  using Variables = SmallVector<AllocaInst *, 4>;

  AllocaInst *new_variable(Type *type) { return variables_.emplace_back(tile_.new_variable(type)); }
  Value *read(AllocaInst *variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }
  bool has_own_mask(unsigned block) const { return block != 0 && plan_.mask_owner(block) == block; }

  void declare_variables(unsigned block) {
    dominated_[plan_.dominator(block)].push_back(block);
    if (has_own_mask(block))
      for (unsigned part = 0; part < tile_.layout.parts(); ++part)
        mask_variables_[block].push_back(new_variable(tile_.wide(builder_.getInt1Ty())));
    for (const PHINode &phi : order_[block]->phis()) {
      const Shape shape = tile_.shapes.shape(&phi);
      Variables &parts = phi_variables_[&phi];
      parts.resize(tile_.layout.parts());
      for (const unsigned part : tile_.distinct_parts(shape))
        parts[part] = new_variable(shape.is_strided() ? phi.getType() : tile_.wide(phi.getType()));
    }
  }

  /// Whether all that runs between a block and its skip target tests for lanes itself.
  bool is_followed_by_tests(unsigned block, unsigned skip_target) const {
    if (const BasicBlock *successor = order_[block]->getSingleSuccessor())
      return dominated_[block].empty() && plan_.next(block, order_.index(successor)) == skip_target;
    return tile_.shapes.branch_diverges(order_[block]) &&
           all_of(dominated_[block], [&](unsigned later) { return plan_.skip_target(later).has_value(); });
  }

  /// Whether running a block with no lane on is harmless, and cheaper than the test that would skip it.
  bool needs_no_test(unsigned block, unsigned skip_target) const {
    if (is_rare(block) || !is_followed_by_tests(block, skip_target)) return false;
    unsigned size = 0;
    for (const Instruction &instruction : drop_end(*order_[block])) {
      if (isa<PHINode>(instruction)) continue;
      if (instruction.mayReadOrWriteMemory() || instruction.isIntDivRem() ||
          ++size > tile_.target.costs.limits.untested_block ||
          (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction)))
        return false;
    }
    return true;
  }

  bool is_rare(unsigned block) const {
    return all_of(predecessors(order_[block]),
                  [&](const BasicBlock *from) { return is_rare_edge(*from, *order_[block]); });
  }

  void enter(unsigned block) {
    builder_.SetInsertPoint(heads_[block]);
    for (AllocaInst *variable : mask_variables_[block]) masks_[block].push_back(read(variable));
    tile_.mask = masks_[plan_.mask_owner(block)];
    if (const std::optional<unsigned> skip = plan_.skip_target(block); skip && !needs_no_test(block, *skip)) {
      Value *waiting = tile_.mask[0];
      for (Value *part : drop_begin(tile_.mask)) waiting = builder_.CreateOr(waiting, part);
      BasicBlock *body = tile_.new_block(order_[block]->getName() + ".on");
      builder_.CreateCondBr(tile_.any(waiting), body, heads_[*skip],
                            is_rare(block) ? MDBuilder(builder_.getContext()).createUnlikelyBranchWeights() : nullptr);
      builder_.SetInsertPoint(body);
    }
    for (const PHINode &phi : order_[block]->phis())
      tile_.define(phi, [&](unsigned part) { return read(phi_variables_[&phi][part]); });
  }

  /// When its dominator ends, no lane waits at a block yet.
  void reset(unsigned block) {
    for (AllocaInst *variable : mask_variables_[block])
      builder_.CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
    for (const PHINode &phi : order_[block]->phis())
      for (AllocaInst *variable : phi_variables_[&phi])
        if (variable) builder_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
  }

  void send(unsigned block, unsigned target, const Mask &lanes) {
    const bool joins_others = plan_.waits(block, target) && !lanes.empty();
    for (const PHINode &phi : order_[target]->phis()) {
      const Value *incoming = phi.getIncomingValueForBlock(order_[block]);
      if (isa<PoisonValue>(incoming)) continue;
      const Shape shape = tile_.shapes.shape(&phi);
      for (const unsigned part : tile_.distinct_parts(shape)) {
        AllocaInst *variable = phi_variables_[&phi][part];
        Value *value = shape.is_strided() ? tile_.scalar(incoming, part) : tile_.vector(incoming, part);
        builder_.CreateStore(joins_others ? blend(builder_, lanes[part], value, read(variable)) : value, variable);
      }
    }
    for (const auto [part, variable] : enumerate(mask_variables_[target])) {
      Value *arriving = lanes.empty() ? Constant::getAllOnesValue(variable->getAllocatedType()) : lanes[part];
      builder_.CreateStore(joins_others ? builder_.CreateOr(read(variable), arriving) : arriving, variable);
    }
  }

  void go_together(unsigned block, unsigned target) {
    send(block, target, tile_.mask);
    builder_.CreateBr(heads_[plan_.next(block, target)]);
  }

  void leave(unsigned block) {
    const auto *branch = dyn_cast<BranchInst>(order_[block]->getTerminator());
    if (!branch) {
      builder_.CreateBr(end_);
      return;
    }
    for (const unsigned dominated : dominated_[block]) reset(dominated);
    SmallVector<unsigned, 2> targets;
    for (unsigned side = 0; side < branch->getNumSuccessors(); ++side)
      targets.push_back(order_.index(branch->getSuccessor(side)));
    if (branch->isUnconditional()) return go_together(block, targets[0]);

    if (!tile_.shapes.branch_diverges(order_[block])) {
      BasicBlock *edges[2] = {tile_.new_block("then"), tile_.new_block("else")};
      builder_.CreateCondBr(tile_.scalar(branch->getCondition()), edges[0], edges[1], getBranchWeightMDNode(*branch));
      for (const unsigned side : {0, 1}) {
        builder_.SetInsertPoint(edges[side]);
        go_together(block, targets[side]);
      }
      return;
    }
    Mask sides[2];
    for (unsigned part = 0; part < tile_.layout.parts(); ++part) {
      Value *condition = builder_.CreateFreeze(tile_.vector(branch->getCondition(), part));
      Value *on = tile_.part_mask(part);
      sides[0].push_back(on ? builder_.CreateAnd(on, condition) : condition);
      sides[1].push_back(on ? builder_.CreateXor(on, sides[0].back()) : builder_.CreateNot(condition));
    }
    for (const unsigned side : {0, 1}) send(block, targets[side], sides[side]);
    builder_.CreateBr(heads_[plan_.next(block, targets)]);
  }

  Tile &tile_;
  IRBuilder<> &builder_;
  const BlockOrder &order_;
  const ControlPlan &plan_;
  std::vector<BasicBlock *> heads_;
  BasicBlock *end_ = nullptr;
  std::vector<Mask> masks_;
  std::vector<SmallVector<unsigned, 2>> dominated_;
  std::vector<Variables> mask_variables_;
  DenseMap<const PHINode *, Variables> phi_variables_;
  std::vector<AllocaInst *> variables_;
};

void restore_dominance(Instruction &value, const DominatorTree &dominators) {
  SmallVector<Use *> stranded;
  BasicBlock *common = value.getParent();
  for (Use &use : value.uses()) {
    auto *phi = dyn_cast<PHINode>(use.getUser());
    BasicBlock *block = phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
    if (dominators.dominates(value.getParent(), block)) continue;
    stranded.push_back(&use);
    common = dominators.findNearestCommonDominator(common, block);
  }
  if (stranded.empty()) return;
  SSAUpdater updater;
  updater.Initialize(value.getType(), "");
  // Without this the value would stay live around any enclosing loop.
  updater.AddAvailableValue(common, PoisonValue::get(value.getType()));
  updater.AddAvailableValue(value.getParent(), &value);
  for (Use *use : stranded) updater.RewriteUse(*use);
}

/// Looks only at the blocks where the variable is live. mem2reg would walk all that follow, for each of them.
void promote(AllocaInst &variable) {
  SmallVector<Instruction *> accesses;
  for (User *user : variable.users()) accesses.push_back(cast<Instruction>(user));
  SSAUpdater updater;
  if (!accesses.empty())
    LoadAndStorePromoter(SmallVector<const Instruction *>(ArrayRef(accesses)), updater).run(accesses);
  variable.eraseFromParent();
}

} // namespace

std::vector<AllocaInst *> linearise(Tile &tile) { return Lineariser(tile).run(); }

void restore_ssa(Function &function, ArrayRef<AllocaInst *> variables) {
  EliminateUnreachableBlocks(function);
  DominatorTree dominators(function);
  for (BasicBlock &block : function)
    for (Instruction &value : block) restore_dominance(value, dominators);
  for (AllocaInst *variable : variables) promote(*variable);
}

} // namespace runnel::simd
