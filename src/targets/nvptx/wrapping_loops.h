#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace runnel::cuda {

/// NVIDIA's assembler unrolls a loop as if its counter never passed from INT_MAX to INT_MIN, and one that does then
/// runs on. This forbids it to unroll a loop whose counter starts near enough to get there, unless it is
/// compared as an unsigned number and cannot wrap as one.
///
///                                            =>    #pragma nounroll
///     for (int i = first; i != last; i++)          for (int i = first; i != last; i++)
void keep_wrapping_loops_rolled(llvm::Function &function);

} // namespace runnel::cuda
