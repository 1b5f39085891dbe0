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

/// Each takes analyses of the whole function.
inline constexpr unsigned most_unclamped_loops = 16;

/// The same for one loop of any function in LCSSA form, whose count is then a constant. Returns whether there was one.
bool unclamp_a_loop(llvm::Function &function, llvm::function_ref<bool(const llvm::Value *)> is_uniform);

} // namespace runnel::simd
