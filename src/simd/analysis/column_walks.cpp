#include "simd/analysis/column_walks.h"

#include "ir/trip_counts.h"
#include "simd/analysis/shape_analysis.h"
#include "simd/memory_class.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::simd {

bool walks_columns(const BlockOrder &order, const Options &options, unsigned dimension) {
  constexpr unsigned lanes = 8, part_of_line = 32;
  const ShapeAnalysis across(order, options, {dimension, 1 - dimension, lanes}, false),
      within(order, options, {1 - dimension, dimension, lanes}, false);
  const auto is_near = [](Shape shape) { return shape.has_stride() && std::abs(shape.stride) <= part_of_line; };
  int columns_over_rows = 0;
  for (const BasicBlock *block : order.blocks())
    for (const Instruction &access : *block) {
      const Value *address = getLoadStorePointerOperand(&access);
      if (address && getLoadStoreAddressSpace(&access) == global_address_space && !across.shape(address).is_flat())
        columns_over_rows += is_near(across.shape(address)) - is_near(within.shape(address));
    }
  return columns_over_rows > 0;
}

bool rows_share_reads(const BlockOrder &order, const Options &options, unsigned dimension) {
  constexpr unsigned lanes = 8;
  const unsigned other = dimension == 0;
  if (order.loops().empty() || options.local_size[other] == 1) return false;
  const ShapeAnalysis along(order, options, {dimension, other, lanes}, false),
      across(order, options, {other, dimension, lanes}, false);
  return any_of(order.blocks(), [&](const BasicBlock *block) {
    return order.loops().getLoopFor(block) && any_of(*block, [&](const Instruction &step) {
             const auto *load = dyn_cast<LoadInst>(&step);
             return load && load->getPointerAddressSpace() == global_address_space &&
                    !along.shape(load->getPointerOperand()).is_flat() &&
                    across.shape(load->getPointerOperand()).is_flat();
           });
  });
}

bool has_long_stretch(Function &item, const Options &options) {
  constexpr unsigned fewest_trips = 64;
  const BlockOrder order(item);
  if (order.loops().empty()) return false;
  const ShapeAnalysis group(order, options);
  ir::TripCounts trips(item);
  return any_of(instructions(item), [&](Instruction &step) {
    auto *load = dyn_cast<LoadInst>(&step);
    const Loop *loop = trips.loops.getLoopFor(step.getParent());
    if (!load || !loop || !loop->isInnermost() || load->getPointerAddressSpace() != global_address_space ||
        group.is_uniform(load->getPointerOperand()))
      return false;
    const unsigned most_trips = trips.evolution.getSmallConstantMaxTripCount(loop);
    const auto *address = dyn_cast<SCEVAddRecExpr>(trips.evolution.getSCEV(load->getPointerOperand()));
    const auto *stride =
        address && address->getLoop() == loop ? dyn_cast<SCEVConstant>(address->getOperand(1)) : nullptr;
    return (most_trips == 0 || most_trips >= fewest_trips) && stride &&
           stride->getAPInt() == item.getDataLayout().getTypeStoreSize(load->getType()).getFixedValue();
  });
}

} // namespace runnel::simd
