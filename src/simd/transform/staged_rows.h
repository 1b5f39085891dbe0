#pragma once

#include "ir/pass_runner.h"
#include "simd/options.h"

#include <llvm/IR/Function.h>

namespace runnel::simd {

/// Where each work-item walks along a row of its own, a cache line of it at a time passes through a private array.
/// The copies move short vectors, which are transposed, and the loop's own accesses become contiguous, whatever
/// branches and inner loops lie between them. Takes a scalarised function, and returns whether it
/// has changed.
///
///     for (i = 0; i < n; i++)                 for (i = 0; i < n; i++) {
///       if (row[i] > worst) insert(...);  =>    if (i % 16 == 0) copy(stage, &row[i], min(n - i, 16));
///                                               if (stage[i % 16] > worst) insert(...);
///                                             }
bool stage_rows(llvm::Function &item, const Options &options, ir::PassRunner &passes);

} // namespace runnel::simd
