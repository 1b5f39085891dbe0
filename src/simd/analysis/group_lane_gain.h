#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// The cycles that accesses would save if each lane ran a whole group, over those that others would lose. A place that
/// is the same in all groups needs one vector of local memory, or one element of a buffer. The rest need gathers.
double group_lane_gain(const BlockOrder &order, const Options &options, llvm::ArrayRef<const llvm::Value *> group_ids);

} // namespace runnel::simd
