#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// LLVM makes one load of two, from an address that it chooses, and programs write that too. If data decides, the lanes
/// are mixed and the load is a gather. Two loads under masks cost far less. Returns whether there was one.
///
///     v = u[wind[i] > 0 ? i - n : i + n];    =>    if (wind[i] > 0) v = u[i - n]; else v = u[i + n];
bool split_chosen_loads(const ShapeAnalysis &tile);

} // namespace runnel::simd
