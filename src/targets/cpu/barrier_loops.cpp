#include "targets/cpu/barrier_loops.h"

#include "ir/trip_counts.h"
#include "simd/transform/barriers.h"

using namespace llvm;

namespace runnel::cpu {
namespace {

/// Of barriers, if the loop were unrolled wholly.
uint64_t copies_in(const Loop &loop, ir::TripCounts &trips) {
  uint64_t barriers = count_if(loop.blocks(), [&](const BasicBlock *block) {
    return trips.loops.getLoopFor(block) == &loop && simd::has_barrier(block);
  });
  for (const Loop *inner : loop) barriers = SaturatingAdd(barriers, copies_in(*inner, trips));
  return SaturatingMultiply<uint64_t>(barriers, std::max(trips.evolution.getSmallConstantTripCount(&loop), 1U));
}

} // namespace

void keep_barrier_loops_rolled(Function &item) {
  if (!simd::has_barriers(item)) return;
  constexpr uint64_t most_copies = 32;
  ir::TripCounts trips(item);
  uint64_t in_all = 0;
  for (const Loop *loop : trips.loops) in_all += std::min(copies_in(*loop, trips), most_copies);
  for (Loop *loop : trips.loops.getLoopsInPreorder())
    if (copies_in(*loop, trips) > (in_all > 2 * most_copies ? 1 : most_copies)) loop->setLoopAlreadyUnrolled();
}

} // namespace runnel::cpu
