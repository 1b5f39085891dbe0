#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// Programs make locks and flags of OpenCL 1's relaxed atomics and of volatile words, which works on x86 and on GPUs.
/// Arm would let the guarded data overtake them, so they acquire and release. It comes after all optimisation, which so
/// keeps the freedom that the program gave it.
///
///     atomicrmw xchg ... monotonic          atomicrmw xchg ... acq_rel
///     load volatile i32, ptr %flag    =>    load volatile i32, ptr %flag; fence acquire
void strengthen_memory_order(llvm::Function &function);

} // namespace runnel::cpu
