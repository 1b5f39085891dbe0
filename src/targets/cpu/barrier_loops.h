#pragma once

#include <llvm/IR/Function.h>

namespace runnel::cpu {

/// Overrules `#pragma unroll` on a loop that passes many barriers. A GPU gains a little by it, but here the code
/// between each two barriers is compiled on its own, and hundreds of copies take seconds and overflow the caches.
void keep_barrier_loops_rolled(llvm::Function &item);

} // namespace runnel::cpu
