#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace runnel::simd {

/// Whether it is the counter, give or take values that the loop leaves alone.
bool counts_with(const llvm::Value *value, const llvm::PHINode &counter, const llvm::Loop &loop);

/// Whether LLVM is likely to widen a work-item's own loop: it walks arrays with a counter, and carries nothing else
/// but, if `with_sums`, sums of integers.
bool suits_loop_vectoriser(const llvm::Loop &loop, bool with_sums = false);

/// The same for a loop that carries nothing but counters and pointers, and walks pixels or other short records.
bool maps_short_records(const llvm::Loop &loop, const llvm::LoopInfo &loops);

} // namespace runnel::simd
