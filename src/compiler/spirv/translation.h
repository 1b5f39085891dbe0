#pragma once

#include "compiler/options.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace runnel::spirv {

/// SPIR-V for the OpenCL environment to the IR that the front end makes of source. Throws an Error that names the
/// instruction or the capability at fault.
std::unique_ptr<llvm::Module> translate(const compiler::IntermediateCode &code, const compiler::Options &options,
                                        llvm::LLVMContext &context);

} // namespace runnel::spirv
