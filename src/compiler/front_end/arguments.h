#pragma once

#include "compiler/front_end/front_end.h"

namespace runnel::compiler {

/// The command line of Clang's front end (-cc1) for a translation.
std::vector<std::string> clang_arguments(const Translation &translation);

} // namespace runnel::compiler
