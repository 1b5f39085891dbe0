#pragma once

#include "protocol/unit.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace runnel::cpu {

/// Makes a portable module one for the CPU. Its address spaces stay, and all mean the one flat memory. It gets
/// ir::define_behaviour(), and loses its claims of alignment, as a host's pointer may lie anywhere.
///
///     load float, ptr addrspace(1) %p, align 4    =>    load float, ptr addrspace(1) %p, align 1
void retarget(llvm::Module &module, const llvm::TargetMachine &machine);

void set_target_attributes(llvm::Function &function);
/// For a function of the final code: its stack is aligned for vectors, a debugger can unwind it, and ir::ErrorCollector
/// learns its size.
void prepare_stack_frame(llvm::Function &function);

/// Settles what must be settled before any optimisation: integer division cannot trap, a multiply-add is fused
/// everywhere or nowhere, and the primitives that ask about the device and the build become constants.
void fix_semantics(llvm::Function &function, const compiler::CodeOptions &options);

} // namespace runnel::cpu
