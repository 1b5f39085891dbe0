#pragma once

namespace llvm {
class Function;
}

namespace runnel::ir {

/// A word of a union that is once read or written in pieces, as a hash's state is, becomes a variable for each piece. A
/// loop that works on whole words would then take them apart and put them together in every trip. This has it carry
/// the whole. Returns whether it changed anything.
///
///     do { w = f(low | high << 32); low = w, high = w >> 32; }    =>    w = low | high << 32; do w = f(w);
bool join_split_words(llvm::Function &function);

} // namespace runnel::ir
