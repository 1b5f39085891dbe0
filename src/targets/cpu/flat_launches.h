#pragma once

#include "ir/pass_runner.h"
#include "protocol/cpu_code.h"

/// A kernel that takes x and y from one flat id is compiled as if it were launched in two dimensions, so that it needs
/// no division, and its tiles can span rows. The groups that run are still flat, and hold whole rows.
///
///     i = get_global_id(0);                x = get_global_id(0), y = get_global_id(1);
///     x = i % 1000, y = i / 1000;    =>    i = y * 1000 + x;
///
/// Both functions take an item function that still calls the work-item functions.
namespace runnel::cpu {

/// The facts of the same launches in rows, if the kernel has any.
std::optional<LaunchFacts> find_rows(llvm::Function &item, const compiler::KernelInfo &info, LaunchFacts facts,
                                     ir::PassRunner &passes);

/// Takes those facts.
void lay_out_in_rows(llvm::Function &item, const LaunchFacts &facts, ir::PassRunner &passes);

} // namespace runnel::cpu
