#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// Steers clear of three faults in LLVM 22's AVX-512 back end: two touch memory under lanes that are off, and one turns
/// such lanes on.
///
///     a masked store of one known lane            a plain store
///     a masked load                         =>    the same, with a fence before its uses
///     a shuffle of a mask with constants          `and` and `or`
void avoid_mask_faults(llvm::Function &function);

} // namespace runnel::cpu
