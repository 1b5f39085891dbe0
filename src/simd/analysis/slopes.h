#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// A guess at how much an address or a number rises from lane to lane, where it is a scaled and rounded id. A real
/// factor that is not known counts as 1.
///
///     &bytes[x / 2]                  0.5
///     &floats[(int)(x * scale)]      4
std::optional<double> slope_of(const llvm::Value *value, const ShapeAnalysis &shapes);

} // namespace runnel::simd
