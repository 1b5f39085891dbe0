#include "simd/transform/common_trips.h"

#include "ir/trip_counts.h"
#include "simd/analysis/access_groups.h"
#include "simd/analysis/rare_edges.h"
#include "simd/item_function.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace runnel::simd {
namespace {

constexpr unsigned trips_along_rows = 4;

struct Plan {
  const Loop *loop;
  Value *later_trips; ///< How many follow the first.
  unsigned at_a_time;
  bool is_masked;
};

/// Whether one of the loop's gathers or scatters moves on by one element in each trip.
bool walks_along_rows(const Loop &loop, const ShapeAnalysis &tile, ScalarEvolution &evolution) {
  if (loop.getExitingBlock() != loop.getHeader() || loop.getNumBlocks() > 2) return false;
  return any_of(group_accesses(*loop.getHeader(), tile), [&](const auto &entry) {
    const AccessGroup &group = entry.second;
    Instruction &access = group.anchor_access();
    if (group.kind != AccessGroup::Scattered || getLoadStoreType(&access)->isVectorTy()) return false;
    Value *address = getLoadStorePointerOperand(&access);
    SmallVector<const SCEVPredicate *> no_wrap;
    const auto *walk = evolution.convertSCEVToAddRecWithPredicates(evolution.getSCEV(address), &loop, no_wrap);
    const auto *step = walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
    return (tile.shape(address).kind != Shape::Likely || tile.shape(address).stride != 0) && step &&
           walk->getLoop() == &loop &&
           step->getAPInt().abs() == access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  });
}

bool may_copy(const Loop &loop, const Costs &costs) {
  for (const BasicBlock *block : loop.blocks()) {
    if (any_of(*block,
               [](const Instruction &call) { return isa<CallInst>(call) && cast<CallInst>(call).isConvergent(); }))
      return false;
  }
  return loop.isInnermost() && loop.getExitingBlock() && ir::size_of(loop) <= costs.limits.peeled_loop;
}

/// Appends a trip that does not test the exit. `carried` holds the values of the header's phis, before and after.
void append_trip(IRBuilder<> &builder, const Loop &loop, MutableArrayRef<Value *> carried) {
  Function *function = loop.getHeader()->getParent();
  ValueToValueMapTy copies;
  SmallVector<BasicBlock *> blocks;
  for (BasicBlock *block : loop.blocks())
    copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, ".common", function));
  for (auto [phi, value] : zip(loop.getHeader()->phis(), carried)) {
    auto *copy = cast<PHINode>(copies[&phi]);
    copies[&phi] = value;
    copy->eraseFromParent();
  }
  remapInstructionsInBlocks(blocks, copies);
  for (auto [phi, value] : zip(loop.getHeader()->phis(), carried)) {
    Value *next = phi.getIncomingValueForBlock(loop.getLoopLatch());
    value = copies.count(next) ? &*copies[next] : next;
  }
  builder.CreateBr(blocks[0]);

  const Instruction *test = loop.getExitingBlock()->getTerminator();
  const auto reopen = [&](BasicBlock *original) {
    builder.SetInsertPoint(cast<BasicBlock>(copies[original]));
    builder.GetInsertBlock()->getTerminator()->eraseFromParent();
  };
  reopen(loop.getExitingBlock());
  builder.CreateBr(cast<BasicBlock>(copies[test->getSuccessor(loop.contains(test->getSuccessor(0)) ? 0 : 1)]));
  reopen(loop.getLoopLatch());
}

/// The original loop is left at least one trip, so that what follows it stays as it is.
void peel(const Plan &plan) {
  const Loop &loop = *plan.loop;
  BasicBlock *before = loop.getLoopPreheader(), *header = loop.getHeader();
  const auto new_block = [&](StringRef name) {
    return BasicBlock::Create(header->getContext(), name, header->getParent());
  };
  BasicBlock *test = new_block("common"), *trips = new_block("common_trips");
  before->getTerminator()->setSuccessor(0, test);

  IRBuilder<> builder(test);
  SmallVector<Value *> carried;
  for (PHINode &phi : header->phis()) {
    PHINode *copy = builder.CreatePHI(phi.getType(), 2);
    copy->addIncoming(phi.getIncomingValueForBlock(before), before);
    phi.setIncomingValueForBlock(before, carried.emplace_back(copy));
    phi.replaceIncomingBlockWith(before, test);
  }
  Type *counter = plan.later_trips->getType();
  PHINode *done = builder.CreatePHI(counter, 2);
  done->addIncoming(ConstantInt::get(counter, 0), before);
  Value *step = ConstantInt::get(counter, plan.at_a_time);
  Value *has_room = builder.CreateICmpUGE(builder.CreateSub(plan.later_trips, done), step);
  CallInst *all_have_room = builder.CreateCall(declare_all(*header->getModule()), has_room);
  if (plan.is_masked) all_have_room->addFnAttr(Attribute::get(header->getContext(), under_masks_attribute));
  builder.CreateCondBr(all_have_room, trips, header);

  builder.SetInsertPoint(trips);
  for (unsigned trip = 0; trip < plan.at_a_time; ++trip) append_trip(builder, loop, carried);
  carried.push_back(builder.CreateAdd(done, step));
  for (auto [phi, value] : zip(test->phis(), carried)) phi.addIncoming(value, builder.GetInsertBlock());
  builder.CreateBr(test);
}

} // namespace

bool peel_common_trips(const ShapeAnalysis &tile) {
  if (tile.order().loops().empty()) return false;
  ir::TripCounts trips(*tile.order()[0]->getParent());
  SmallVector<Plan> plans;
  for (const Loop *loop : trips.loops.getLoopsInPreorder()) {
    if (!may_copy(*loop, tile.options().target.costs) || is_rarely_reached(*loop->getHeader(), trips.dominators))
      continue;
    const SCEV *later = trips.evolution.getBackedgeTakenCount(loop);
    if (isa<SCEVCouldNotCompute>(later) || later->getType()->getIntegerBitWidth() < 8) continue;
    const unsigned at_a_time = walks_along_rows(*loop, tile, trips.evolution) ? trips_along_rows : 1;
    const bool is_masked = tile.is_masked(loop->getLoopPreheader());
    const bool gains_whole_lanes = tile.branch_diverges(loop->getExitingBlock()) && !is_masked;
    if (at_a_time > 1 || gains_whole_lanes) plans.push_back({loop, nullptr, at_a_time, is_masked});
  }
  SCEVExpander expander(trips.evolution, "trips");
  for (Plan &plan : plans) {
    const SCEV *later = trips.evolution.getBackedgeTakenCount(plan.loop);
    Instruction *place = plan.loop->getLoopPreheader()->getTerminator();
    if (expander.isSafeToExpandAt(later, place)) plan.later_trips = expander.expandCodeFor(later, nullptr, place);
  }
  expander.clear();
  erase_if(plans, [](const Plan &plan) { return !plan.later_trips; });
  for_each(plans, peel);
  return !plans.empty();
}

} // namespace runnel::simd
