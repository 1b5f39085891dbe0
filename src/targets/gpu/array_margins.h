#pragma once

#include <llvm/IR/Module.h>

namespace runnel::gpu {

/// Kernels read just before a private array and give the value no weight, but a card faults below a thread's frame. So
/// each array that is left gets a margin in front.
void add_array_margins(llvm::Module &module);

} // namespace runnel::gpu
