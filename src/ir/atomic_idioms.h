#pragma once

#include <llvm/IR/Function.h>

namespace runnel::ir {

/// Turns the loop by which programs add to memory atomically into one operation, which a GPU has in hardware and whose
/// purpose later passes can see. Returns whether there was one.
///
///     do old = *p;                                =>    old = atomicrmw fadd p, x
///     while (cmpxchg(p, old, old + x) != old);
bool recognise_atomic_additions(llvm::Function &function);

} // namespace runnel::ir
