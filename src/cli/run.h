#pragma once

#include <string>
#include <vector>

namespace runnel::cli {

/// Sets up the environment of a program whose kernels' source lines will be wanted.
void prepare_for_source_lines();
/// Replaces this process. Returns only if the program cannot be started, with a shell's status for that.
int become(std::vector<std::string> command);

} // namespace runnel::cli
