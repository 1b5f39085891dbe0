#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace runnel::ir {

/// Keeps LLVM 22's loop vectoriser from two kinds of loop that it gets wrong, and one that it makes slower. Returns
/// whether there was any.
///
///     out[i] = key[i % 4] ^ in[first + i];    It tests only the wider index for wrapping, and reads key[i].
///     if (c[i]) sum += in[x % n];             All lanes get the first one's remainder, though that may be off.
///     for (; way > 0; way--) ...              With at most a few trips, it still pays for a masked vector.
bool avoid_loop_vectoriser_faults(llvm::Function &function);

} // namespace runnel::ir
