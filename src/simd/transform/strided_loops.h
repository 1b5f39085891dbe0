#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// Puts a barrier at the end of each outermost loop of the form `for (i = id; i < n; i += many)`. The whole group then
/// takes each step together and walks memory in order, where a tile on its own would leap through it. Work-items may
/// leave such a loop at different times, which the regions allow for. Returns whether there was any.
///
///     for (i = id; i < n; i += size)    =>    for (i = id; i < n; i += size)
///       sum += a[i];                            { sum += a[i]; barrier(); }
bool step_strided_loops_together(const ShapeAnalysis &group);

} // namespace runnel::simd
