#include "targets/gpu/branching_loops.h"

#include "ir/trip_counts.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

SmallVector<Loop *> find_loops(ir::TripCounts &counts, const Tuning &tuning) {
  SmallVector<Loop *> loops = counts.loops.getLoopsInPreorder();
  erase_if(loops, [&](const Loop *loop) {
    return !loop->isInnermost() || loop->getNumBlocks() == 1 || hasUnrollTransformation(loop) != TM_Unspecified ||
           ir::size_of(*loop) > tuning.small_branching_loop ||
           !counts.evolution.hasLoopInvariantBackedgeTakenCount(loop);
  });
  return loops;
}

} // namespace

void mark_branching_loops(Function &function, const Tuning &tuning) {
  for (ir::TripCounts counts(function); Loop *loop : find_loops(counts, tuning))
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", tuning.trips_of_branching_loop);
}

bool has_branching_loops(Function &function, const Tuning &tuning) {
  ir::TripCounts counts(function);
  return !find_loops(counts, tuning).empty();
}

} // namespace runnel::gpu
