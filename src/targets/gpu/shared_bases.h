#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace runnel::gpu {

/// An index that may wrap costs two instructions for each access, and hides from the assembler that two accesses are
/// apart. But two that both happen, in one object of at most 2 GiB, lie at the distance that their indices suggest.
///
///     a = p[i]; b = p[i + 4800];    =>    q = &p[i]; a = q[0]; b = q[4800];
void share_address_bases(llvm::Function &function);

} // namespace runnel::gpu
