#include "simd/analysis/group_lane_gain.h"

#include "ir/trip_counts.h"
#include "simd/analysis/operation_costs.h"
#include "simd/memory_class.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Those that are computed from the group's ids or from memory's contents.
DenseSet<const Value *> values_that_differ(const BlockOrder &order, ArrayRef<const Value *> group_ids) {
  DenseSet<const Value *> differing(from_range, group_ids);
  for (size_t known = ~size_t{0}; std::exchange(known, differing.size()) != differing.size();)
    for (const BasicBlock *block : order.blocks())
      for (const Instruction &value : *block)
        if (value.mayReadFromMemory() ||
            any_of(value.operands(), [&](const Value *operand) { return differing.contains(operand); }))
          differing.insert(&value);
  return differing;
}

double trips_of(const Loop *loop, ir::TripCounts &trips, const Costs &costs) {
  if (!loop) return 1;
  const unsigned known = trips.evolution.getSmallConstantTripCount(loop);
  return (known ? known : costs.control.trips / 2) * trips_of(loop->getParentLoop(), trips, costs);
}

} // namespace

double group_lane_gain(const BlockOrder &order, const Options &options, ArrayRef<const Value *> group_ids) {
  const Costs &costs = options.target.costs;
  const unsigned lanes = options.target.word_lanes();
  const ShapeAnalysis tile(order, options, {options.local_size[0] < lanes ? Layout::linear : 0, 1, lanes}, false);
  const OperationCosts operations(tile);
  const DenseSet<const Value *> differing = values_that_differ(order, group_ids);
  ir::TripCounts trips(*order[0]->getParent());
  double saved = 0, lost = 1;
  for (BasicBlock *block : order.blocks()) {
    const double times = trips_of(trips.loops.getLoopFor(block), trips, costs);
    for (const auto &[access, group] : group_accesses(*block, tile)) {
      const double now = operations.group_cost(group);
      const double vectors = group.member_count() * operations.registers(getLoadStoreType(access));
      const double scattered = std::max(now, lanes * costs.memory.lane + vectors * costs.operations.shuffle);
      if (getLoadStoreAddressSpace(access) == private_address_space) continue;
      if (!differing.contains(getLoadStorePointerOperand(access)))
        saved += times * (now - vectors * costs.memory.vector);
      else
        lost += times * (scattered - now);
    }
  }
  return saved / lost;
}

} // namespace runnel::simd
