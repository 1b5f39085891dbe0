#pragma once

#include <llvm/IR/Function.h>

namespace runnel::ir {

/// Clang sends every way out of a scope through one block that ends its variables' lives, and notes where to go from
/// there. LLVM then computes the ways side by side, and tests the note. This restores the source's own jumps. It takes
/// the function as Clang laid it out.
///
///     if (a) { note = 1; goto out; }          if (a) { end(x); return; }
///     f(); note = 0;                    =>    f(); end(x);
///     out: end(x); if (note) return;
void straighten_scope_exits(llvm::Function &function);

} // namespace runnel::ir
