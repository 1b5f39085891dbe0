#pragma once

#include "compiler/compiler.h"
#include "compiler/front_end/front_end.h"

/// The steps of a build that need LLVM. Each gives a unit without its digest, or else
/// nothing and the reasons in the log.
namespace runnel::compiler {

std::optional<Unit> unit_from_source(const Translation &translation, cl_program_binary_type type,
                                     TranslationNotes &notes);

std::optional<Unit> unit_from_spirv(const BuildRequest &request, const Options &options, cl_program_binary_type type,
                                    std::string &log);

std::optional<Unit> link_units(std::span<const std::shared_ptr<const Unit>> inputs, cl_program_binary_type type,
                               const Dialect &dialect, std::string &log);

/// Checks an executable that came from outside, and works out the facts about its kernels afresh.
std::optional<Unit> verify_executable(const Unit &binary, const Dialect &dialect, std::string &log);

/// The unit's IR as text.
std::string disassemble(const Unit &unit);

} // namespace runnel::compiler
