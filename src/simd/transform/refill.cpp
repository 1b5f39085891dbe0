#include "simd/transform/refill.h"

#include "ir/trip_counts.h"
#include "simd/analysis/waiting.h"
#include "simd/item_function.h"
#include "simd/transform/barriers.h"
#include "simd/transform/region_start.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Neighbours leave a loop that their ids bound at much the same time.
bool ends_by_data(const Loop &loop, const ShapeAnalysis &lanes) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    if (!loop.isLoopExiting(block) || !lanes.branch_diverges(block)) return false;
    const auto *test = dyn_cast<ICmpInst>(block->getTerminator()->getOperand(0));
    return !test || !all_of(test->operands(), [&](const Value *side) { return lanes.shape(side).has_stride(); });
  });
}

/// What stayed behind would be carried round the loop for each lane.
void hoist_shared_values(const ShapeAnalysis &group, const Loop &loop, BasicBlock &start) {
  const DenseSet<const Value *> known = known_at_start(group.order());
  for (BasicBlock *block : group.order().blocks())
    for (Instruction &value : make_early_inc_range(*block)) {
      const bool is_shared = known.contains(&value) && group.is_uniform(&value) &&
                             group.order().dominators().dominates(block, loop.getLoopPreheader());
      if (!is_shared && !isa<AllocaInst>(value)) continue;
      value.dropUBImplyingAttrsAndMetadata();
      value.moveBefore(start, start.end());
    }
}

void take_ids_from(Value *linear, IRBuilder<> &builder, const Options &options) {
  Function &item = *builder.GetInsertBlock()->getParent();
  Value *rest = linear;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    Value *id = rest, *size = param(item, size_param(dimension));
    if (options.local_size[dimension]) size = builder.getInt32(options.local_size[dimension]);
    if (all_of(drop_begin(options.local_size, dimension + 1), [](uint64_t later) { return later == 1; })) {
      rest = builder.getInt32(0);
    } else {
      rest = builder.CreateUDiv(id, size);
      id = builder.CreateSub(id, builder.CreateMul(rest, size));
    }
    param(item, id_param(dimension))->replaceAllUsesWith(id);
  }
}

/// Carries each value round the new loop to the uses that it no longer dominates.
void repair_ssa(Function &item, BasicBlock &start, BasicBlock &finish) {
  const DominatorTree dominators(item);
  for (Instruction *value : to_vector(make_pointer_range(instructions(item)))) {
    const auto stranded = to_vector(make_pointer_range(
        make_filter_range(value->uses(), [&](const Use &use) { return !dominators.dominates(value, use); })));
    if (stranded.empty()) continue;
    SSAUpdater updater;
    updater.Initialize(value->getType(), value->getName());
    for (BasicBlock *block : {&start, &finish}) updater.AddAvailableValue(block, PoisonValue::get(value->getType()));
    updater.AddAvailableValue(value->getParent(), value);
    for (Use *use : stranded) updater.RewriteUse(*use);
  }
}

} // namespace

const Loop *loop_to_refill(const BlockOrder &order, const Options &options) {
  Function &item = *order[0]->getParent();
  if (!options.thorough || order.loops().empty() || options.sub_group_size || options.forced_width == 1 ||
      product_of(options.local_size) == 1 || has_barriers(item) || may_wait(item, true))
    return nullptr;
  const ShapeAnalysis lanes(order, options, {.lanes = options.target.word_lanes()}, false);
  const Loop *largest =
      *max_element(order.loops(), [](const Loop *a, const Loop *b) { return ir::size_of(*a) < ir::size_of(*b); });
  return ends_by_data(*largest, lanes) ? largest : nullptr;
}

void refill_lanes(const ShapeAnalysis &group, const Loop &loop) {
  BasicBlock *begin = group.order()[0], *head = loop.getHeader(), *latch = loop.getLoopLatch();
  Function &item = *begin->getParent();
  BasicBlock *finish = &*find_if(item, [](const BasicBlock &block) { return isa<ReturnInst>(block.getTerminator()); });
  const auto new_block = [&](StringRef name) { return BasicBlock::Create(item.getContext(), name, &item, begin); };
  BasicBlock *start = new_block("start"), *turn = new_block("turn"), *next = new_block("next_turn"),
             *done = new_block("done");
  hoist_shared_values(group, loop, *start);
  for (Instruction &marker : make_early_inc_range(instructions(item)))
    if (marker.isLifetimeStartOrEnd()) marker.eraseFromParent();

  IRBuilder<> builder(start);
  Value *items = builder.getInt32(1);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    items = builder.CreateMul(items, param(item, size_param(dimension)));
  builder.CreateBr(turn);
  // Each is a phi at the turn's start, and another at its end.
  const auto carry = [&](Value *first, Value *after_trip, Value *after_item) {
    PHINode *before = PHINode::Create(first->getType(), 2, "", turn),
            *after = PHINode::Create(first->getType(), 2, "", next);
    before->addIncoming(first, start);
    before->addIncoming(after, next);
    after->addIncoming(after_trip ? after_trip : before, latch);
    after->addIncoming(after_item ? after_item : before, finish);
    return std::pair(before, after);
  };
  for (PHINode &phi : head->phis()) {
    Value *unused = PoisonValue::get(phi.getType());
    phi.addIncoming(carry(unused, phi.removeIncomingValue(latch, false), unused).first, turn);
  }
  PHINode *is_fresh = carry(builder.getTrue(), builder.getFalse(), builder.getTrue()).first;
  Argument *first_id = param(item, Param::Linear);
  const auto [id, next_id] = carry(first_id, nullptr, nullptr);
  first_id->replaceUsesWithIf(id, [&](const Use &use) { return use.getUser() != id; });

  builder.SetInsertPoint(begin, begin->getFirstInsertionPt());
  take_ids_from(id, builder, group.options());
  builder.SetInsertPoint(turn);
  // Unless it is frozen, LLVM sends the first turn straight on, and the loop has two entries.
  builder.CreateCondBr(builder.CreateFreeze(is_fresh), begin, head);
  latch->getTerminator()->setSuccessor(0, next);
  finish->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(finish);
  next_id->setIncomingValueForBlock(finish, builder.CreateAdd(id, param(item, Param::TileLanes)));
  builder.CreateBr(next);
  builder.SetInsertPoint(next);
  builder.CreateCondBr(builder.CreateICmpULT(next_id, items), turn, done);
  ReturnInst::Create(item.getContext(), done);
  repair_ssa(item, *start, *finish);
}

} // namespace runnel::simd
