#pragma once

#include <llvm/IR/Function.h>

namespace runnel::simd {

/// Whether a loop reaches a buffer through a list of indices that it walks along, as a sparse product does.
bool has_listed_accesses(llvm::Function &function);

/// Reads such lists ahead, and fetches what they point to. It reads past the end of a row, as the next mostly follows,
/// but never into another page. Comes after the last pass that reasons from the bounds of objects.
///
///     sum += x[list[k]];    =>    prefetch(&x[list[k + 32]]);
///                                 sum += x[list[k]];
void prefetch_listed_accesses(llvm::Function &function);

} // namespace runnel::simd
