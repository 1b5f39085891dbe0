#pragma once

#include <llvm/IR/Function.h>

namespace runnel::cpu {

/// Keeps loops that pass many barriers between them from being unrolled, even by a pragma. A GPU gains a little by it,
/// but here the code between each two barriers is compiled on its own, and hundreds of copies take seconds and overflow
/// the caches.
void keep_barrier_loops_rolled(llvm::Function &item);

} // namespace runnel::cpu
