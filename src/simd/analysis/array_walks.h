#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace runnel::simd {

/// Whether it is the counter, give or take values that the loop leaves alone.
bool counts_with(const llvm::Value *value, const llvm::PHINode &counter, const llvm::Loop &loop);

/// Whether LLVM is likely to widen a work-item's own loop: it carries only a counter, and walks arrays with it.
bool suits_loop_vectoriser(const llvm::Loop &loop);

} // namespace runnel::simd
