#pragma once

#include "protocol/cpu_code.h"

#include <llvm/IR/Function.h>

/// Atomics in global memory take a lock, and pull their cache line from core to core.
namespace runnel::cpu {

/// Finds the buffers that the kernel only adds to, and lets a launch give each thread a copy of them
/// (devices/cpu/partial_sums.h).
///
///     atomic_add(&bins[i], x);    =>    if (owns(bins)) bins[i] += x; else atomic_add(&bins[i], x);
std::vector<Accumulator> open_accumulators(llvm::Function &item, const LaunchFacts &facts);
/// Whether it has atomics that take a lock, on anything but these. Minima and the like seldom do.
bool has_other_atomics(llvm::Function &item, llvm::ArrayRef<Accumulator> accumulators);

/// Leaves out a relaxed update that would change nothing, as most minima and maxima do.
///
///     old = atomic_max(p, x);    =>    old = *p; if (x > old) old = atomic_max(p, x);
void skip_idle_updates(llvm::Function &function);

bool has_locked_atomics(llvm::Module &module);

/// Lets an entry function's atomics heed LaunchRecord::is_alone.
///
///     old = atomic_xchg(p, x);    =>    if (launch->is_alone) old = *p, *p = x; else old = atomic_xchg(p, x);
void unlock_when_alone(llvm::Function &entry);

} // namespace runnel::cpu
