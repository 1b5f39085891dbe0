#pragma once

#include "ir/pass_runner.h"
#include "simd/options.h"

namespace runnel::simd {

/// A filter often clamps the bounds of its loops at a picture's edges. Its lanes then start out of step, and gather all
/// that they read. This has them all walk the whole window, and sit out the trips that are not theirs. Keeps the
/// canonical form.
///
///     for (j = max(x - 3, 0); j <= min(x + 3, last); j++)    =>    for (j = x - 3; j <= x + 3; j++)
///       sum += p[j];                                                 if (j >= 0 && j <= last) sum += p[j];
void unclamp_loops(llvm::Function &item, const Options &options, ir::PassRunner &passes);

} // namespace runnel::simd
