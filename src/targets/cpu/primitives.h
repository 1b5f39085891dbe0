#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// After vectorisation: implements the elementwise primitives, and makes atomics in local memory plain accesses.
///
///     __runnel_rsqrt_estimate.v8(x)    =>    vrsqrtps(x)
///     atomic_add(local_p, n)                 *local_p += n
void lower_primitives(llvm::Function &function);

} // namespace runnel::cpu
