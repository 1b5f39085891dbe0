#pragma once

#include "simd/options.h"

#include <llvm/IR/Function.h>

namespace runnel::simd {

/// Unrolls one innermost loop whose trips a group of known size shares out to fill local memory. Returns false if none
/// would leave the region within `most_size` instructions. Takes canonical form, and does not keep it.
///
///     for (i = id; i < 400; i += 256)    =>    tile[id] = ...;
///       tile[i] = ...;                         if (id + 256 < 400) tile[id + 256] = ...;
bool unroll_a_fill(llvm::Function &region, const Options &options, uint64_t most_size);

} // namespace runnel::simd
