#pragma once

#include "simd/analysis/lane_patterns.h"

namespace runnel::simd {

struct AccessGroup;

/// Short vectors that cover the elements of accesses with a lane pattern. Side by side, they fill a few vectors with as
/// many elements as there are lanes.
///
///     p[{0, 1, 100, 101, 0, 1, 100, 101}]    =>    shuffle(pair at p, pair at p + 100)
struct Pieces {
  unsigned length = 0;                ///< Of each, in elements.
  llvm::SmallVector<int64_t> starts;  ///< In elements from the first lane's anchor. They rise.
  llvm::SmallVector<int, 16> sources; ///< Where each member's lanes lie in the pieces, or -1 for a gap's.
  double cost = 0;                    ///< Cycles for a part.

  /// The cheapest, or nothing if the lanes have no pattern or lie too far apart. The pieces of a load reach no further
  /// than the outermost elements. Those of a store have no gaps, unless masks are free.
  static std::optional<Pieces> of(const AccessGroup &group, const LanePattern &address, const ShapeAnalysis &shapes);
};

} // namespace runnel::simd
