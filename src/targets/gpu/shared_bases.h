#pragma once

#include "ir/pass_runner.h"

namespace runnel::gpu {

/// An index that may wrap costs two instructions for each access, and hides from the assembler that two accesses are
/// apart. But two that both happen, in one object of at most 2 GiB, lie at the distance that their indices suggest.
///
///     a = p[i]; b = p[i + 4800];    =>    q = &p[i]; a = q[0]; b = q[4800];
bool share_address_bases(llvm::Function &function);

/// For after that has changed a function. NVIDIA's assembler (13.0, at least) would also see that a store is now dead,
/// and may move it past the one that overwrites it.
void drop_dead_stores(llvm::Function &function, ir::PassRunner &passes);

} // namespace runnel::gpu
