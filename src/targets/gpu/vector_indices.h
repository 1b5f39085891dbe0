#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace runnel::gpu {

/// Registers cannot be indexed, so LLVM would store the whole vector for each element that a variable chooses, as
/// those of shuffle() do.
///
///     v[i]    =>    i & 2 ? (i & 1 ? v.s3 : v.s2) : (i & 1 ? v.s1 : v.s0)
void choose_elements_in_registers(llvm::Function &function);

} // namespace runnel::gpu
