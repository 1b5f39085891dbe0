#pragma once

#include <llvm/IR/Function.h>

namespace runnel::cpu {

/// For relaxed math on a processor with no arithmetic on halves, where rounding a result costs more than computing it.
/// Results stay floats until they are stored, compared or packed. It also removes the fences.
///
///     %p = fmul half %a, %b          %p = fmul float (fpext %a), (fpext %b)
///     %s = fadd half %p, %c    =>    %s = fadd float %p, (fpext %c)
///     store %s                       store (fptrunc %s)
void keep_halves_in_floats(llvm::Function &function);

/// Before any optimisation, which would make a program's `(half)(x * y)` look like a product of halves.
void fence_conversions_to_half(llvm::Function &function);

} // namespace runnel::cpu
