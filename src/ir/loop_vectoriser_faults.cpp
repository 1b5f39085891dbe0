#include "ir/loop_vectoriser_faults.h"

#include "ir/trip_counts.h"

#include <llvm/ADT/SmallSet.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace runnel::ir {
namespace {

/// LLVM may yet find a counter in a phi that it cannot describe without assumptions.
bool may_count(const SCEV *term, const Loop &loop) {
  if (const auto *counter = dyn_cast<SCEVAddRecExpr>(term)) return counter->getLoop() == &loop;
  const auto *phi = isa<SCEVUnknown>(term) ? dyn_cast<PHINode>(cast<SCEVUnknown>(term)->getValue()) : nullptr;
  return phi && phi->getParent() == loop.getHeader();
}

bool extends_several_widths(const Loop &loop, ScalarEvolution &evolution) {
  SmallSet<unsigned, 2> widths;
  // An extension that is known not to wrap has been folded into its operand.
  const auto is_second_width = [&](const SCEV *term) {
    if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(term) &&
        SCEVExprContains(term, [&](const SCEV *part) { return may_count(part, loop); }))
      widths.insert(term->operands()[0]->getType()->getIntegerBitWidth());
    return widths.size() > 1;
  };
  return any_of(loop.blocks(), [&](BasicBlock *block) {
    return any_of(*block, [&](Instruction &instruction) {
      return evolution.isSCEVable(instruction.getType()) &&
             SCEVExprContains(evolution.getSCEV(&instruction), is_second_width);
    });
  });
}

bool divides_under_condition(const Loop &loop, const DominatorTree &dominators) {
  const auto may_trap = [](const Instruction &step) {
    return step.isIntDivRem() && !isSafeToSpeculativelyExecute(&step);
  };
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    return (!loop.getLoopLatch() || !dominators.dominates(block, loop.getLoopLatch())) && any_of(*block, may_trap);
  });
}

bool is_short(const Loop &loop, ScalarEvolution &evolution) {
  constexpr unsigned fewest_trips = 8;
  const unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
  return most && most < fewest_trips && !evolution.getSmallConstantTripCount(&loop);
}

} // namespace

bool avoid_loop_vectoriser_faults(Function &function) {
  bool found = false;
  for (TripCounts trips(function); Loop *loop : trips.loops.getLoopsInPreorder())
    if (loop->isInnermost() && (is_short(*loop, trips.evolution) || divides_under_condition(*loop, trips.dominators) ||
                                extends_several_widths(*loop, trips.evolution))) {
      addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
      found = true;
    }
  return found;
}

} // namespace runnel::ir
