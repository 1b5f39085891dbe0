#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace runnel::compiler {

/// Rewrites Clang's debug information for spir64 into what an ordinary debugger follows: locations without address
/// spaces, and kernels under their own names.
void adapt_debug_info(llvm::Module &module);

} // namespace runnel::compiler
