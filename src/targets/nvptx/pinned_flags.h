#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace runnel::cuda {

/// Short of registers, NVIDIA's assembler (13.0, at least) makes a choice between two constants again where it is
/// needed, from a predicate that it may by then have overwritten. So where the predicate lasts beyond one block, one
/// constant is joined to a zero from a volatile register, which cannot be read again. That would be too slow in a loop.
///
///     flag = c ? 1 : 0;    =>    flag = c ? 1 ^ %smid >> 31 : 0;
void pin_flags(llvm::Function &function);

} // namespace runnel::cuda
