#pragma once

#include "simd/analysis/shape_analysis.h"

namespace llvm {
class ICmpInst;
}

namespace runnel::simd {

/// The tests of a region's ids that come out alike for work-items away from the launch's edges, with that outcome. It
/// is a guess, from a sample in the middle of the parameters' ranges. Empty unless one of them decides a branch.
///
///     x > 0 && x < 1919 && (x & 1)    =>    the first two are true
llvm::SmallVector<std::pair<llvm::ICmpInst *, bool>> usual_outcomes(const ShapeAnalysis &group);

} // namespace runnel::simd
