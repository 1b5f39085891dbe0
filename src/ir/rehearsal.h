#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>

#include <optional>

namespace runnel::ir {

/// Runs a loop on its constants alone, as unrolling it and all within it would. Returns how many instructions are then
/// left, or nothing if the trips or one of the `indices` depend on anything else, or if more than `budget` are.
///
///     for (k = 4; k > 0; k >>= 1)                   one order() for each pair that passes the test
///       for (i = 0; i + k < 8; i++)           =>
///         if (!(i & k)) order(&v[i], &v[i + k]);
std::optional<uint64_t> rehearse(const llvm::Loop &loop, const llvm::LoopInfo &loops,
                                 const llvm::PostDominatorTree &joins,
                                 const llvm::SmallPtrSetImpl<const llvm::Value *> &indices, uint64_t budget);

} // namespace runnel::ir
