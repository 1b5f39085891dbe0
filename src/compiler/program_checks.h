#pragma once

#include "protocol/unit.h"

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace runnel::compiler {

/// Log entries for all in a linked program that no device could generate code for: undefined symbols, recursion,
/// calls that differ from the definition, and constructs that Clang takes but OpenCL C lacks. Empty if there is none.
std::string find_program_errors(llvm::Module &module, bool allow_assembly);

/// The same for kernels that require a size of sub-group that the device lacks.
std::string find_unmet_requirements(const llvm::Module &module, const Unit &unit,
                                    const std::vector<uint32_t> &sub_group_sizes);

} // namespace runnel::compiler
