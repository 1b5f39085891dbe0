#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace runnel::simd {

/// Moves each loop that retries a compare-and-exchange into a function, which the lanes then call one by one. In lock
/// step, all but one of the lanes that update the same place would fail each time. Returns whether there was one.
///
///     do old = *p;                                =>    retry(p, x);  // Holds the loop
///     while (cmpxchg(p, old, old + x) != old);
bool outline_retry_loops(llvm::Function &item);
/// Puts them back, once the lanes have been given their turns.
void inline_retry_loops(llvm::Function &function);
/// Whether it calls such a function.
bool is_retry_loop(const llvm::Instruction &instruction);

/// Whether it is such a loop.
bool only_retries(const llvm::Loop &loop, const llvm::DominatorTree &dominators);

} // namespace runnel::simd
