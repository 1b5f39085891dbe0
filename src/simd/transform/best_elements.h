#pragma once

#include <llvm/IR/Function.h>

namespace runnel::simd {

/// A search that keeps only the place of its best element reads that element again in each trip, which is a gather.
/// This keeps the element too. Takes and keeps the canonical form.
///
///     for (k = 1; k < n; k++)                   for (k = 1, top = p[0]; k < n; k++)
///       if (p[k] > p[best]) best = k;     =>      if (p[k] > top) best = k, top = p[k];
void carry_best_elements(llvm::Function &item);

} // namespace runnel::simd
