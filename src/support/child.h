#pragma once

#include <string>
#include <vector>

/// Running the user's program. For the tools alone, as this changes how the process treats signals.
namespace runnel {

struct Ending {
  int status = 0; ///< If no signal ended it.
  int signal = 0;
  bool started = true; ///< If not, the user has been told why.

  int as_in_a_shell() const { return signal ? 128 + signal : status; }
};

/// As exec takes a list of words.
std::vector<char *> pointers_to(std::vector<std::string> &words);

/// Replaces this process. Returns only if the program cannot be started, with a shell's status for that.
int become(std::vector<std::string> command);

/// Requests to stop are passed on to the program. This process outlives them, then and afterwards, so that it can still
/// write what it has found.
Ending run_to_end(std::vector<std::string> command);

} // namespace runnel
