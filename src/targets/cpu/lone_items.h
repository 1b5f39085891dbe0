#pragma once

#include "protocol/cpu_code.h"

#include <llvm/IR/Function.h>

/// Groups of one work-item, which applications choose when they see a CPU.
namespace runnel::cpu {

bool has_lone_items(const LaunchFacts &facts);

/// Such a work-item waits for nobody. Its order in global memory is kept, as other groups may watch that.
///
///     barrier(CLK_LOCAL_MEM_FENCE);     =>
///     barrier(CLK_GLOBAL_MEM_FENCE);          a fence for the compiler
void drop_barriers(llvm::Function &item);

} // namespace runnel::cpu
