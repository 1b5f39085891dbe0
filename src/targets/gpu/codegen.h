#pragma once

#include "protocol/gpu_code.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

/// Turns a kernel into a GPU's assembly. All that depends on the make of GPU is behind gpu::Target.
namespace runnel::gpu {

class Target;

/// These throw Error.
KernelCode generate_kernel(const compiler::Unit &unit, const compiler::KernelInfo &kernel, const Facts &facts,
                           Target &target);
/// The program-scope variables, which all the program's kernels share.
Data generate_variables(const compiler::Unit &unit);
bool has_inline_assembly(const compiler::Unit &unit);

/// All of generate_kernel but the last step, for the analyser.
std::unique_ptr<llvm::Module> lower_kernel(const compiler::Unit &unit, const compiler::KernelInfo &kernel,
                                           const Facts &facts, Target &target, llvm::LLVMContext &context,
                                           KernelCode &code);

} // namespace runnel::gpu
