#include "simd/analysis/column_walks.h"

#include "simd/analysis/shape_analysis.h"
#include "simd/memory_class.h"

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

} // namespace runnel::simd
