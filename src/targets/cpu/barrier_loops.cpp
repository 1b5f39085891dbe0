#include "targets/cpu/barrier_loops.h"

#include "ir/trip_counts.h"
#include "simd/transform/barriers.h"

using namespace llvm;

namespace runnel::cpu {
namespace {

/// Returns how many copies of barriers the loop will have.
uint64_t limit_copies(Loop &loop, ir::TripCounts &trips) {
  constexpr uint64_t most_copies = 32;
  uint64_t barriers = count_if(loop.blocks(), [&](const BasicBlock *block) {
    return trips.loops.getLoopFor(block) == &loop && simd::has_barrier(block);
  });
  for (Loop *inner : loop) barriers += limit_copies(*inner, trips);
  const uint64_t unrolled = barriers * std::max(trips.evolution.getSmallConstantTripCount(&loop), 1U);
  if (unrolled <= most_copies) return unrolled;
  loop.setLoopAlreadyUnrolled();
  return barriers;
}

} // namespace

void keep_barrier_loops_rolled(Function &item) {
  if (!simd::has_barriers(item)) return;
  ir::TripCounts trips(item);
  for (Loop *loop : trips.loops) limit_copies(*loop, trips);
}

} // namespace runnel::cpu
