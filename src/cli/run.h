#pragma once

#include <string>
#include <vector>

namespace runnel::cli {

/// Sets up the environment of a program whose kernels' source lines will be wanted.
void prepare_for_source_lines();
/// Returns only if the program cannot be started.
int run_program(std::vector<std::string> command);

} // namespace runnel::cli
