#pragma once

#include "ir/pass_runner.h"
#include "targets/gpu/tuning.h"

/// The LLVM passes that a GPU's code goes through, in this order.
namespace runnel::gpu {

/// On each function once, however often it is inlined.
void tidy(llvm::Function &function, ir::PassRunner &passes);
/// Enough to show where each pointer comes from.
void simplify(llvm::Function &item, ir::PassRunner &passes);

/// Whether a loop that walks no private array has grown past Tuning::lightly_unrolled_loop.
enum class Unrolling : bool { Light, Heavy };

/// Leaves rolled the loops of unknown length. Those of known length are unrolled far, as an array stays in registers
/// only if all its indices are constant.
///
///     float a[64];                             =>    a0 = f(0); ... a63 = f(63);
///     for (i = 0; i < 64; i++) a[i] = f(i);
Unrolling optimise(llvm::Function &item, const Tuning &tuning, ir::PassRunner &passes,
                   llvm::function_ref<void()> before_unrolling = {});

void polish(llvm::Function &entry, ir::PassRunner &passes);
/// Simplifies and optimises the helpers of an item function, and has them take fields in place of pointers.
void optimise_helpers(llvm::Function &item, const Tuning &tuning, ir::PassRunner &passes);

/// For a function whose accesses have come to share their bases. NVIDIA's assembler (13.0, at least) would also see
/// that a store is now dead, and may move it past the one that overwrites it.
void drop_dead_stores(llvm::Function &function, ir::PassRunner &passes);

} // namespace runnel::gpu
