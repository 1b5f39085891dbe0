#pragma once

#include <llvm/IR/Function.h>

namespace runnel::cpu {

/// For relaxed math on a processor with no arithmetic on halves, where rounding a result costs more than computing it.
/// Results stay floats until they are stored, compared or packed.
///
///     %p = fmul half %a, %b          %p = fmul float (fpext %a), (fpext %b)
///     %s = fadd half %p, %c    =>    %s = fadd float %p, (fpext %c)
///     store %s                       store (fptrunc %s)
void keep_halves_in_floats(llvm::Function &function);

} // namespace runnel::cpu
