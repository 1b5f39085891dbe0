#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace runnel::ir {

/// LLVM's loop vectoriser assumes that indices do not wrap, and tests that before the loop. LLVM 22 leaves out the test
/// of a narrow index if it makes one for a wider index, and then reads `key[i]` for `key[i % 4]`. This keeps it from
/// loops that have indices of several widths. Returns whether there was any.
///
///     for (uint i = 0; i < n; i++)    // 2 bits, and 32
///       out[i] = key[i % 4] ^ in[first + i];
bool shield_wrapping_indices(llvm::Function &function);

} // namespace runnel::ir
