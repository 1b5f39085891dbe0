#pragma once

#include "targets/gpu/target.h"

namespace runnel::gpu {

/// Renumbers a portable module's address spaces for the target. Loads of constant memory become invariant, and
/// functions and variables may be replaced by others of the same name.
///
///     load float, ptr addrspace(2) %constant          =>    load float, ptr addrspace(1) %constant, !invariant.load
///     addrspacecast ptr addrspace(3) %p to generic          %p == null ? null : addrspacecast %p
void renumber_address_spaces(llvm::Module &module, const Target &target, bool local_is_private);

/// Once all is inlined: no variable is at a null pointer, which LLVM does not assume of local memory.
void settle_null_tests(llvm::Function &function);

} // namespace runnel::gpu
