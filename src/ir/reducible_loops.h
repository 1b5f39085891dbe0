#pragma once

#include "ir/pass_runner.h"

#include <llvm/Analysis/LoopInfo.h>

namespace runnel::ir {

/// Whether it has a cycle with several entries, which is no loop to LLVM.
bool has_irreducible_loops(llvm::Function &function, const llvm::LoopInfo &loops);

/// Gives each cycle a single entry. A function that has no other cycles is left alone.
void make_loops_reducible(llvm::Function &function, PassRunner &passes);

/// Gives each loop one way back. LLVM would make an inner loop of a `continue`, for which the other lanes then wait.
void join_back_edges(llvm::Function &function);

} // namespace runnel::ir
