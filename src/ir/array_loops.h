#pragma once

#include <llvm/IR/Function.h>

namespace runnel::ir {

/// Asks LLVM's unroller for the loops that are all that keeps a private array out of registers, where they come to at
/// most `budget` instructions. Returns whether there are any. An inner loop whose bounds follow an outer one's counter
/// takes another round. Most of an array of over `largest_array` bytes would be spilled again, by a scheduler that
/// takes seconds over it.
///
///     for (i = 0; i < 2; i++)                       order(v0, v1);
///       for (j = i + 1; j < 3; j++)           =>    order(v0, v2);
///         order(&v[i], &v[j]);                      order(v1, v2);
bool mark_array_loops(llvm::Function &function, uint64_t budget, uint64_t largest_array);

/// The same for a nest of loops that works in place on a few elements of a buffer or of local memory, at constant
/// distances from one place. Each is then loaded once and stored once. So for loops that shuffle vectors.
bool mark_row_loops(llvm::Function &function, uint64_t budget);

} // namespace runnel::ir
