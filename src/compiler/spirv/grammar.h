#pragma once

#include "protocol/spirv_module.h"

#include <optional>

/// What Khronos's grammars and validator say.
namespace runnel::spirv {

/// Such as "OpIAdd %12".
std::string describe(const Instruction &instruction);
/// `kind` is one of the grammar's, such as "Capability".
std::string enumerant_name(std::string_view kind, uint32_t value);
/// In OpenCL.std. Empty if there is none.
std::string_view extended_instruction_name(uint32_t number);

/// The first rule that the module breaks, but for those in debug information and those that well-known producers break.
std::optional<std::string> find_invalidity(const Module &module);

} // namespace runnel::spirv
