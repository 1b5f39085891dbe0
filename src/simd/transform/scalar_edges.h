#pragma once

#include "simd/analysis/shape_analysis.h"

/// Few tiles lie across the end of a row, or across a bound such as `i < n`, but masks for them slow down all. First
/// code cannot afford a second copy in vectors, as full_tiles.h makes. So it runs those tiles one work-item at a time.
///
///     if (i < n)           if (all(i < n)) work(i);  // No mask
///       work(i);     =>    else if (!all(i >= n)) the whole tile starts again in scalar code;
namespace runnel::simd {

/// Takes a kernel without barriers or sub-groups. Returns a copy of it as it was, for the tiles at edges; or null, with
/// nothing changed, if it has no edges or the copy would take too long to compile.
llvm::Function *split_off_edges(const ShapeAnalysis &tile);

/// One with Primitive::Edge.
llvm::BasicBlock &add_edge_block(llvm::Function &kernel);

} // namespace runnel::simd
