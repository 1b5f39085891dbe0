#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// Turns any bitwise function of three vectors, such as the majority in a hash, into one AVX-512 instruction. LLVM
/// does so only for two operations whose results nothing else uses.
///
///     (a & b) | (a & c) | (b & c)    =>    vpternlog(a, b, c, 0xe8)
void form_ternary_logic(llvm::Function &function);

} // namespace runnel::cpu
