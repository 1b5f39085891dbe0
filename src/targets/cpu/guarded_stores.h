#pragma once

#include <llvm/IR/Function.h>

/// In scalar code that sorts, searches or filters, data decides what happens next, and no processor can predict that.
namespace runnel::cpu {

bool has_avoidable_branches(llvm::Function &function);

/// Makes guarded stores always, but to a spare place where they are not wanted. The selects that steer a search stay
/// selects.
///
///     if (a > b) p[i] = b, p[j] = a;    =>    *(a > b ? &p[i] : &spare) = b, *(a > b ? &p[j] : &spare) = a;
void avoid_branches(llvm::Function &function);
/// Only the stores that exchange two elements, as a sort does. Other guards may well be predictable.
void unguard_swaps(llvm::Function &function);

} // namespace runnel::cpu
