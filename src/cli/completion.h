#pragma once

#include <string>

namespace runnel::cli {

/// Prints the scripts that the build has made for bash, zsh or fish.
int print_completion(const std::string &shell);

} // namespace runnel::cli
