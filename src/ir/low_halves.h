#pragma once

namespace llvm {
class Function;
}

namespace runnel::ir {

/// An optimiser that took 64-bit arithmetic for free, as one that made a SPIR-V module may have, turns `uint` indices
/// into masked 64-bit ones. Those fill twice the registers, and hide strides and counters. This does in 32 bits what
/// only 32 bits are wanted of, and gives a scaled index back to its address. Returns whether it changed anything.
///
///     i = (i & 0xffffffff) + n;    =>    i = (uint)i + (uint)n;
///     (char *)p + ((long)k << 2)   =>    (int *)p + k
bool keep_low_halves(llvm::Function &function);

} // namespace runnel::ir
