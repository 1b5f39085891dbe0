#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// A *search* is a loop that pushes onto a private array, whose depth decides when it ends. A few searches run far
/// longer than the rest, so lanes in lock step mostly idle. Returns the elements of its largest stack, or 0 for any
/// other loop.
///
///     while (depth >= 0) { ...; stack[++depth] = next; ...; depth--; }
int64_t search_stack_elements(const llvm::Loop &loop, const ShapeAnalysis &group);

} // namespace runnel::simd
