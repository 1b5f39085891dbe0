#pragma once

#include "simd/analysis/shape_analysis.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace runnel::simd {

/// A function's barriers, each the first instruction of a block that has one predecessor.
using Barriers = std::vector<llvm::BasicBlock *>;

bool has_barrier(const llvm::BasicBlock *block);
bool has_barriers(const llvm::Function &item);

/// Adds barriers where the code after many conditional ones joins, as each would otherwise get a copy of all that
/// follows.
///
///     if (a) barrier();             if (a) barrier();
///     ... five of them ...    =>    ...
///     if (e) barrier();             if (e) barrier();
///     if (n) rest();                barrier(); if (n) rest();
void limit_region_overlap(const ShapeAnalysis &group);

/// Splits blocks so that this holds. Keeps the canonical form.
Barriers isolate_barriers(llvm::Function &item);

/// Whether a work-item can pass a barrier between two of the instructions.
bool barrier_between(const Barriers &barriers, llvm::ArrayRef<llvm::Instruction *> instructions);

/// The blocks on whose entry the value is live.
llvm::DenseSet<const llvm::BasicBlock *> live_in_blocks(const llvm::Instruction &value);

} // namespace runnel::simd
