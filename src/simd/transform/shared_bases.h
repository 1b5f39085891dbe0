#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace runnel::simd {

/// An index that may wrap costs instructions and a register for each access, and hides that two accesses are apart, or
/// the same. But two that both happen, in one object of at most 2 GiB, lie at the distance that their indices suggest.
///
///     a = p[i]; b = p[i + 4800];    =>    q = &p[i]; a = q[0]; b = q[4800];
bool share_address_bases(llvm::Function &function, bool small_objects);

} // namespace runnel::simd
