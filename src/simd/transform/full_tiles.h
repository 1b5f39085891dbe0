#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// Where a region begins with tests such as `if (i < n)` that guard most of its work, adds a copy for tiles in which
/// every work-item passes them. That copy needs no masks, so its rows can share loads. Returns whether it did.
///
///     i = id;             i = id;
///     if (i < n)    =>    if (all(i < n)) work(i);  // No mask
///       work(i);          else if (i < n) work(i);
///
/// The copy is also only for tiles in which no index is clamped, reflected or wrapped, and no test of an edge fails
/// (see interior.h).
/// With `leaves_edges`, the other tiles come to Primitive::Edge instead of a copy.
bool add_full_tile_path(const ShapeAnalysis &group, bool leaves_edges = false);

/// Whether a whole kernel's other tiles are few, and lose little by running one part at a time. A wide tile then needs
/// code only for the interior, and gathers only in the part that lies across an edge.
bool may_narrow_edges(const ShapeAnalysis &group);

} // namespace runnel::simd
