#pragma once

#include "simd/analysis/shape_analysis.h"

/// Facts about strided integers that hold in every lane, on or off. They cannot lean on `nsw` and its like, which
/// speak only for the work-items that really reach an instruction.
namespace runnel::simd {

/// How many low bits are zero in lane 0 of every part.
unsigned first_lane_alignment(const llvm::Value *value, const ShapeAnalysis &shapes);

/// Whether extending the value keeps its stride.
bool extends_without_wrap(const llvm::Value *value, bool is_signed, const ShapeAnalysis &shapes);

} // namespace runnel::simd
