#include "simd/transform/clamped_loops.h"

#include "ir/trip_counts.h"
#include "simd/analysis/clamped_sums.h"
#include "simd/analysis/shape_analysis.h"
#include "simd/transform/barriers.h"
#include "simd/transform/canonical_form.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// The values of a loop's counter, of which each work-item takes a stretch.
struct Window {
  PHINode *counter;
  int64_t step;
  const SCEV *origin; ///< The counter's value in the window's first trip.
  const SCEV *delay;  ///< The trips before a work-item's own first.
  const SCEV *later;  ///< How many of its own follow that.
  int64_t length;
};

/// Whether its only way out is a test after which a trip does nothing that could be seen.
bool ends_with_its_test(const Loop &loop) {
  const BasicBlock *latch = loop.getLoopLatch();
  if (!loop.isLoopSimplifyForm() || !loop.getExitBlock() || !loop.getExitingBlock()) return false;
  return latch == loop.getExitingBlock() ||
         (latch->getSinglePredecessor() == loop.getExitingBlock() &&
          all_of(drop_end(*latch), [](const Instruction &step) { return isSafeToSpeculativelyExecute(&step); }));
}

/// Barriers and sub-group functions meet their partners by the trip.
bool has_convergent_calls(const BasicBlock *block) {
  return has_barrier(block) || any_of(*block, [](const Instruction &call) {
           return isa<CallInst>(call) && cast<CallInst>(call).isConvergent();
         });
}

class WindowFinder {
public:
  WindowFinder(function_ref<bool(const Value *)> is_uniform, ScalarEvolution &evolution)
      : is_uniform_(is_uniform), evolution_(evolution) {}

  std::optional<Window> find(const Loop &loop) {
    if (!ends_with_its_test(loop) || is_uniform_(loop.getExitingBlock()->getTerminator()->getOperand(0)) ||
        any_of(loop.blocks(), has_convergent_calls))
      return std::nullopt;
    const SCEV *later = evolution_.getBackedgeTakenCount(&loop);
    if (isa<SCEVCouldNotCompute>(later) || !follows_from_ids(later)) return std::nullopt;
    for (PHINode &phi : loop.getHeader()->phis())
      if (phi.getType() == later->getType() && (phi.getType()->isIntegerTy(32) || phi.getType()->isIntegerTy(64)))
        if (const std::optional<Window> window = window_of(phi, loop, later)) return window;
    return std::nullopt;
  }

private:
  /// Bounds that come of data may leave most of the window out.
  bool follows_from_ids(const SCEV *bound) const {
    return !SCEVExprContains(bound, [&](const SCEV *part) {
      const auto *leaf = dyn_cast<SCEVUnknown>(part);
      return leaf && !follows_from_ids(*leaf->getValue(), 0);
    });
  }

  bool follows_from_ids(const Value &value, unsigned depth) const {
    constexpr unsigned deepest = 6;
    const auto *step = dyn_cast<Instruction>(&value);
    if (!step || is_uniform_(step)) return true;
    return depth < deepest && !isa<PHINode>(step) && !step->mayReadOrWriteMemory() &&
           all_of(step->operands(), [&](const Value *input) { return follows_from_ids(*input, depth + 1); });
  }

  /// Whether the counter goes straight from its first value to its last, and not round through the ends of its type.
  bool goes_straight(const SCEVAddRecExpr &counter, const SCEV *later) const {
    const ClampedSum start = ClampedSum::of(counter.getStart(), evolution_), count = ClampedSum::of(later, evolution_);
    if (!all_of(ArrayRef{start.least, start.greatest, count.least, count.greatest}, isInt<31>)) return false;
    const auto *most = dyn_cast<SCEVConstant>(evolution_.getConstantMaxBackedgeTakenCount(counter.getLoop()));
    return count.least >= 0 || counter.hasNoSignedWrap() || (most && most->getAPInt().isNonNegative());
  }

  std::optional<Window> window_of(PHINode &phi, const Loop &loop, const SCEV *later) const {
    constexpr int64_t longest = 256;
    const auto *counter = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(&phi));
    if (!counter || counter->getLoop() != &loop || !follows_from_ids(counter) ||
        !SCEVExprContains(counter, [](const SCEV *part) { return isa<SCEVUnknown>(part); }))
      return std::nullopt;
    const SCEV *step = counter->getStepRecurrence(evolution_), *start = counter->getStart();
    if ((!step->isOne() && !step->isAllOnesValue()) || !goes_straight(*counter, later)) return std::nullopt;
    std::optional<Window> best;
    for (const SCEV *origin : ClampedSum::of(start, evolution_).sides) {
      const SCEV *delay = evolution_.getMulExpr(evolution_.getMinusSCEV(start, origin), step);
      const ClampedSum first = ClampedSum::of(delay, evolution_);
      const ClampedSum last = ClampedSum::of(evolution_.getAddExpr(delay, later), evolution_);
      // Its end must be one that work-items really come to, wherever they are.
      const bool has_fixed_end = any_of(last.sides, [&](const SCEV *side) {
        return isa<SCEVConstant>(side) && cast<SCEVConstant>(side)->getAPInt().getSExtValue() == last.greatest;
      });
      if (first.least >= 0 && first.greatest > 0 && isInt<31>(first.greatest) && has_fixed_end && last.greatest >= 0 &&
          last.greatest < (best ? best->length - 1 : longest))
        best = {&phi, step->isOne() ? 1 : -1, origin, delay, later, last.greatest + 1};
    }
    return best;
  }

  function_ref<bool(const Value *)> is_uniform_;
  ScalarEvolution &evolution_;
};

void walk_whole_window(const Loop &loop, const Window &window, ScalarEvolution &evolution) {
  BasicBlock &before = *loop.getLoopPreheader(), &header = *loop.getHeader(), &exit = *loop.getExitBlock();
  BasicBlock &exiting = *loop.getExitingBlock(), *latch = loop.getLoopLatch();
  Type *type = window.counter->getType();
  SCEVExpander expander(evolution, "window");
  const auto expand = [&](const SCEV *bound) { return expander.expandCodeFor(bound, type, before.getTerminator()); };
  Value *origin = expand(window.origin), *delay = expand(window.delay), *later = expand(window.later);
  expander.clear();

  if (latch == &exiting) latch = SplitEdge(&exiting, &header);
  ReplaceInstWithInst(exiting.getTerminator(), BranchInst::Create(latch));
  BasicBlock &body = *header.splitBasicBlock(header.getFirstNonPHIIt(), "own_trip");
  BasicBlock &end = *latch->splitBasicBlock(latch->getTerminator(), "trip_done");
  header.getTerminator()->eraseFromParent();
  end.getTerminator()->eraseFromParent();

  // What the loop leaves is now carried to the window's end.
  IRBuilder<> top(&header), bottom(&end);
  const auto carried_as = [&](Value *value) {
    for (PHINode &phi : header.phis())
      if (&phi != window.counter && phi.getIncomingValueForBlock(&end) == value) return &phi;
    PHINode *phi = top.CreatePHI(value->getType(), 2);
    phi->addIncoming(PoisonValue::get(value->getType()), &before);
    phi->addIncoming(value, &end);
    return phi;
  };
  const auto results =
      to_vector(map_range(exit.phis(), [&](PHINode &phi) { return carried_as(phi.getIncomingValue(0)); }));
  for (PHINode &phi : header.phis()) {
    PHINode *next = bottom.CreatePHI(phi.getType(), 2);
    next->addIncoming(&phi, &header);
    next->addIncoming(phi.getIncomingValueForBlock(&end), latch);
    phi.setIncomingValueForBlock(&end, next);
  }
  for (auto [result, carried] : zip(exit.phis(), results)) {
    result.setIncomingValue(0, carried->getIncomingValueForBlock(&end));
    result.setIncomingBlock(0, &end);
  }

  PHINode *trip = top.CreatePHI(type, 2);
  Value *next = bottom.CreateNUWAdd(trip, ConstantInt::get(type, 1));
  trip->addIncoming(ConstantInt::get(type, 0), &before);
  trip->addIncoming(next, &end);
  window.counter->replaceAllUsesWith(window.step > 0 ? top.CreateAdd(origin, trip) : top.CreateSub(origin, trip));
  top.CreateCondBr(top.CreateICmpULE(top.CreateSub(trip, delay), later), &body, &end);
  bottom.CreateCondBr(bottom.CreateICmpULT(next, ConstantInt::get(type, window.length)), &header, &exit);
}

/// Then the tests of its trips can be made once for a tile (full_tiles.h). Returns whether there was one.
bool mark_short_windows(Function &item, const Options &options) {
  ir::TripCounts trips(item);
  uint64_t size = item.getInstructionCount();
  bool has_marked = false;
  for (Loop *loop : trips.loops.getLoopsInPreorder()) {
    const uint64_t count = trips.evolution.getSmallConstantTripCount(loop), growth = count * ir::size_of(*loop);
    if (!count || !loop->isInnermost() || hasUnrollTransformation(loop) & TM_Disable ||
        size + growth > options.target.costs.limits.full_tile_region / 2)
      continue;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
    size += growth;
    has_marked = true;
  }
  return has_marked;
}

} // namespace

bool unclamp_a_loop(Function &function, function_ref<bool(const Value *)> is_uniform) {
  ir::TripCounts trips(function);
  for (const Loop *loop : trips.loops.getLoopsInPreorder())
    if (const std::optional<Window> window = WindowFinder(is_uniform, trips.evolution).find(*loop)) {
      const SCEVExpander expander(trips.evolution, "");
      if (!all_of(ArrayRef{window->origin, window->delay, window->later}, [&](const SCEV *bound) {
            return expander.isSafeToExpandAt(bound, loop->getLoopPreheader()->getTerminator());
          }))
        continue;
      return walk_whole_window(*loop, *window, trips.evolution), true;
    }
  return false;
}

void unclamp_loops(Function &item, const Options &options, ir::PassRunner &passes) {
  unsigned unclamped = 0;
  for (; unclamped < most_unclamped_loops; ++unclamped) {
    const BlockOrder order(item);
    if (order.loops().empty()) break;
    const ShapeAnalysis group(order, options);
    if (!unclamp_a_loop(item, [&](const Value *value) { return group.is_uniform(value); })) break;
    ir::PassRunner::verify_after("unclamp_loops", item);
    passes.run(item, "adce,instsimplify");
    make_canonical(item, passes);
  }
  for (; unclamped > 0 && !has_barriers(item) && mark_short_windows(item, options); --unclamped) {
    passes.run(item, "loop-unroll<O0;no-partial;no-runtime;no-peeling>,early-cse,instsimplify,simplifycfg");
    make_canonical(item, passes);
  }
}

} // namespace runnel::simd
