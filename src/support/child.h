#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

/// Starting other programs.
namespace runnel {

struct ChildSetup {
  /// One of the child's descriptors: a copy of one of ours, or else a file that is opened for it.
  struct Stream {
    int number;
    int copy_of = -1;
    std::string path = "/dev/null";
  };

  std::vector<std::string> words;                      ///< The first is a path. No shell reads them.
  std::optional<std::vector<std::string>> environment; ///< Each NAME=VALUE. By default, ours.
  std::vector<Stream> streams;                         ///< Set up in this order.
};

/// A child, for the caller to wait for. Throws std::system_error.
pid_t start_child(ChildSetup setup);

/// For a library, whose host must not notice. The process is no child of ours, so it sends no SIGCHLD and no wait()
/// sees it, unless this process adopts orphans. It has default signal actions, and a
/// process group of its own, which a terminal's signals miss. It should start with close_descriptors_from(). Gives its
/// id, or 0 under an emulator that hides that. Throws std::system_error.
pid_t start_detached(ChildSetup setup);

// The rest runs the user's program as a shell would. It is for the tools alone, as it changes how signals are treated.

struct Ending {
  int status = 0; ///< If no signal ended it.
  int signal = 0;
  bool started = true; ///< If not, the user has been told why.

  int as_in_a_shell() const { return signal ? 128 + signal : status; }
};

/// Replaces this process. Returns only if the program cannot be started, with a shell's status for that.
int become(std::vector<std::string> command);

/// Requests to stop are passed on to the program. This process outlives them, then and afterwards, so that it can still
/// write what it has found.
Ending run_to_end(std::vector<std::string> command);

} // namespace runnel
