#pragma once

#include <string>
#include <vector>

/// The subcommands of `runnel`, a file each. They return the exit status, and throw what the user should be told.
namespace runnel::cli {

int list_devices();
/// Returns only if the program cannot be started.
int run_program(std::vector<std::string> command);

} // namespace runnel::cli
