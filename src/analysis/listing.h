#pragma once

#include "analysis/report.h"

namespace runnel::analysis {

/// The lines of LLVM's assembly for any target, each with the source line that it came from, and without those that
/// serve only debuggers.
std::vector<AssemblyLine> read_listing(std::string_view assembly);

} // namespace runnel::analysis
