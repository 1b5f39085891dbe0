#include "simd/transform/uniform_counts.h"

#include "ir/trip_counts.h"
#include "simd/analysis/clamped_sums.h"

#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace runnel::simd {

/// 0 unless it is a constant.
static unsigned count_of(const Loop &loop, ScalarEvolution &evolution) {
  const SCEV *later = evolution.getBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(later) || later->getType()->getIntegerBitWidth() > 64) return 0;
  const ClampedSum trips = ClampedSum::of(later, evolution);
  return trips.least == trips.greatest && isUInt<30>(trips.least) ? trips.least + 1 : 0;
}

void count_trips_uniformly(const ShapeAnalysis &group) {
  const auto diverges = [&](const Loop *loop) {
    return loop->getExitingBlock() && group.branch_diverges(loop->getExitingBlock());
  };
  if (none_of(group.order().loops().getLoopsInPreorder(), diverges)) return;
  ir::TripCounts trips(*group.order()[0]->getParent());
  SmallVector<std::pair<const Loop *, unsigned>> counted;
  for (const Loop *loop : trips.loops.getLoopsInPreorder())
    if (const unsigned count = diverges(loop) ? count_of(*loop, trips.evolution) : 0) counted.emplace_back(loop, count);
  for (const auto [loop, count] : counted) {
    auto *test = cast<BranchInst>(loop->getExitingBlock()->getTerminator());
    IRBuilder<> builder(test);
    Value *old = test->getCondition();
    test->setCondition(builder.CreateICmp(loop->contains(test->getSuccessor(0)) ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
                                          ir::count_trips(*loop, builder.getInt32Ty()), builder.getInt32(count - 1)));
    RecursivelyDeleteTriviallyDeadInstructions(old);
  }
}

} // namespace runnel::simd
