#pragma once

#include "simd/analysis/shape_analysis.h"

/// Rough cycles for one work-item, taking each loop to run a fixed number of times. Only comparisons mean anything. The
/// numbers are the target's (simd/costs.h).
///
///     cost = the sum over loops of trips * max(issued cycles, chain between trips, exposed latency) / tile's width
namespace runnel::simd {

struct VectorCost {
  double cycles = 0;
  double with_stalls = 0; ///< See Costs::Stalls. It compares only with that of other tiles.
};

VectorCost vector_cost(const ShapeAnalysis &shapes);
/// `group` tells which branches depend on the work-item, and so are hard to predict.
double scalar_cost(const ShapeAnalysis &group);

} // namespace runnel::simd
