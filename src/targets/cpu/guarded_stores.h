#pragma once

#include <llvm/IR/Function.h>

/// In scalar code that sorts or filters, data decides whether a few stores happen, and no processor can predict that.
namespace runnel::cpu {

bool has_guarded_stores(llvm::Function &function);

/// Makes them always, but to a spare place where they are not wanted.
///
///     if (a > b) p[i] = b, p[j] = a;    =>    *(a > b ? &p[i] : &spare) = b, *(a > b ? &p[j] : &spare) = a;
void unguard_stores(llvm::Function &function);
/// Only those that exchange two elements, as a sort does. Other guards may well be predictable.
void unguard_swaps(llvm::Function &function);

} // namespace runnel::cpu
