#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// Where lanes choose differently among a few elements of a private array, has them all visit each element. That costs
/// less than a gather or a scatter, and may bring the array into registers. Returns whether the function has changed.
///
///     v = a[i];    =>    v = i & 2 ? (i & 1 ? a[3] : a[2]) : (i & 1 ? a[1] : a[0]);
///     a[i] = v;          a[0] = i == 0 ? v : a[0]; ... a[3] = i == 3 ? v : a[3];
bool visit_all_elements(const ShapeAnalysis &group);

} // namespace runnel::simd
