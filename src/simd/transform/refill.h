#pragma once

#include "simd/analysis/shape_analysis.h"

/// A walk of a tree may take ten trips or a thousand, and a lane that has finished would idle until the slowest has.
/// With refilling it goes on to another work-item, so that one tile runs the whole group.
///
///     start(id);                      for (fresh = true; id < items;) {
///     do step();                =>      if (fresh) start(id);
///     while (more);                     step();
///     finish(id);                       fresh = !more;
///                                       if (fresh) finish(id), id += lanes;
///                                     }
namespace runnel::simd {

/// The largest outer loop of an item function in canonical form whose trips come of data, or null.
const llvm::Loop *loop_to_refill(const BlockOrder &order, const Options &options);

/// Does not keep the canonical form. The function must then run as Options::refills says.
void refill_lanes(const ShapeAnalysis &group, const llvm::Loop &loop);

} // namespace runnel::simd
