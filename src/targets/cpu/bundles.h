#pragma once

#include "ir/pass_runner.h"
#include "protocol/cpu_code.h"
#include "simd/options.h"

#include <llvm/IR/Function.h>

/// A group that has a column of a matrix to itself uses one element of each cache line. A bundle of neighbouring groups
/// runs as one, each with its own local variables, so the lanes can lie across them while they read and write it.
///
///     groups of 1 x 128                          one group of 128 x 8
///     local float t[1024];                 =>    local float t[8][1024 + padding];
///     t[y] = in[y * pitch + group_x];            t[y][x] = in[x * pitch + first + y];
namespace runnel::cpu {

inline constexpr uint64_t groups_per_bundle = 8;

/// If so, groups must not run in lock step: one could be waiting for another.
bool may_watch_other_groups(llvm::Function &item);

/// The facts as a bundle would see them, if the item function that was built for these is likely to gain from one.
std::optional<LaunchFacts> bundled(llvm::Function &item, const compiler::KernelInfo &kernel, LaunchFacts facts,
                                   const simd::Options &options, ir::PassRunner &passes);

} // namespace runnel::cpu
