#pragma once

#include "ir/trip_counts.h"
#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// The accesses of a loop that move along one row of a small object together, and that nothing else in it can observe.
/// Offsets are 32 bits wide, which tells all places of such an object apart.
struct RowWalk {
  /// Bytes of the first trip, from `start`.
  struct Span {
    int64_t first = 0, end = 0;

    bool is_empty() const { return first == end; }
    int64_t size() const { return end - first; }
  };
  struct Access {
    llvm::Instruction *instruction;
    Span bytes;
  };

  llvm::Value *base;
  const llvm::SCEV *start; ///< From the base.
  int64_t step;
  llvm::SmallVector<Access> accesses;
  Span reach;  ///< From the lowest byte that every trip touches to the highest. The accesses lie within it.
  Span stored; ///< Empty, or a whole step that every trip writes.
};

/// Those whose rows differ between lanes, and so need gathers or scatters. The loop's one exit ends its trip.
llvm::SmallVector<RowWalk> find_row_walks(const llvm::Loop &loop, const ShapeAnalysis &tile, ir::TripCounts &trips);

} // namespace runnel::simd
