#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// Whether constant arguments and Options::thorough would leave a tile's work much as it is: it has no masks, gathers,
/// divisions or loops of unknown length.
bool has_nothing_to_specialise(const ShapeAnalysis &tile);

} // namespace runnel::simd
