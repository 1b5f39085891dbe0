#pragma once

#include "protocol/cpu_code.h"

#include <llvm/IR/Function.h>

namespace runnel::cpu {

/// A bit for each buffer argument in which the places that the kernel writes follow from its ids and its other
/// arguments' values, whatever memory holds. None unless the kernel can run twice to the same effect: it writes only
/// buffers that it never reads, and in plain stores. Takes an item function that follows no stored pointers.
///
///     if (id < n) out[id] = in[id] > 0 ? f(in[id]) : 0;    blind
///     if (in[id] > 0) out[id] = f(in[id]);                 not
uint64_t find_blind_outputs(llvm::Function &item, const LaunchFacts &facts);

} // namespace runnel::cpu
