#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// Gives a loop a counter of its own if its bounds differ between work-items but its length does not. It then needs no
/// masks. Keeps the canonical form.
///
///     for (i = id * 365; i < id * 365 + 365; i++)    =>    for (i = id * 365, trip = 0; trip < 365; i++, trip++)
void count_trips_uniformly(const ShapeAnalysis &group);

} // namespace runnel::simd
