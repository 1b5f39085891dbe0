#pragma once

#include <string>
#include <vector>

namespace runnel::test {

struct Finished {
  /// As a shell reports it.
  int status;
  /// Standard output and standard error together.
  std::string output;
};

/// Runs a program, found on the PATH, with no shell in between.
Finished run_command(std::vector<std::string> words);

} // namespace runnel::test
