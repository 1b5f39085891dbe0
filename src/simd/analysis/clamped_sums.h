#pragma once

#include <llvm/Analysis/ScalarEvolution.h>

/// Scalar evolution cancels no terms across a minimum, a maximum or a select. Taking their sides one by one does:
///
///     max(x - 3, 0) - (x - 3)    =>    max(0, 3 - x)    =>    from 0 to 3, if x is not negative
namespace runnel::simd {

struct ClampedSum {
  int64_t least, greatest; ///< As a signed number, of at most 64 bits.
  /// What it may come to. Those hold no more choices, unless there are too many.
  llvm::SmallVector<const llvm::SCEV *, 4> sides;

  static ClampedSum of(const llvm::SCEV *sum, llvm::ScalarEvolution &evolution);
};

} // namespace runnel::simd
