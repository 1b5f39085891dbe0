#include "adapter.h"

#include "relay.h"
#include "support/child.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <csignal>

namespace runnel::cli::dap {
namespace {

constexpr int oldest_gdb = 16;

/// A program with pipes for its standard input and output.
class Piped {
public:
  explicit Piped(const std::vector<std::string> &command) {
    int to[2], from[2];
    require(pipe2(to, O_CLOEXEC) == 0 && pipe2(from, O_CLOEXEC) == 0 && (process_ = fork()) >= 0, CL_OUT_OF_RESOURCES,
            "cannot start {}", command[0]);
    if (process_ == 0) {
      std::signal(SIGPIPE, SIG_DFL);
      dup2(to[0], STDIN_FILENO);
      dup2(from[1], STDOUT_FILENO);
      _exit(become(command));
    }
    close(to[0]);
    close(from[1]);
    input = to[1];
    output = from[0];
  }
  Piped(const Piped &) = delete;
  /// gdb ends the program and itself when its input ends, unless it is waiting for a step that never does.
  ~Piped() {
    constexpr int grace_milliseconds = 3000;
    close(input);
    if (pollfd ended{output}; poll(&ended, 1, grace_milliseconds) == 0) kill(process_, SIGTERM);
    close(output);
    waitpid(process_, nullptr, 0);
  }

  int input, output;

private:
  pid_t process_ = -1;
};

/// Why this gdb will not do, or empty.
std::string objection_to(const std::string &gdb) {
  const Piped asked({gdb, "--version"});
  std::string line;
  for (char c = 0; read(asked.output, &c, 1) == 1 && c != '\n';) line += c;
  // As in "GNU gdb (Debian 13.1-3) 13.1" and "GNU gdb (GDB) Red Hat Enterprise Linux 10.2-13.el9".
  const std::string version = line.substr(line.rfind(' ') + 1);
  if (std::strtol(version.c_str(), nullptr, 10) >= oldest_gdb) return "";
  return fmt::format(
      "Debugging from an editor needs gdb {} or later, and '{}' {}. Name a newer one with --gdb, or in "
      "VS Code with the setting runnel.gdb. conda-forge has one, as the package gdb. `runnel debug` in a "
      "terminal works with older ones.",
      oldest_gdb, printable_name(gdb), line.empty() ? "cannot be run" : "is version " + printable_name(version));
}

/// Editors hide an adapter's standard error, and show the failure of their first request.
int refuse(Channel &editor, const std::string &reason) {
  write_to_stderr(reason);
  std::optional<Json> request;
  while (!isatty(editor.input()) && !(request = editor.take()) && editor.fill()) {
  }
  if (request) editor.send(failure_of(*request, reason));
  return 1;
}

} // namespace

int serve(const std::vector<std::string> &gdb_command, const std::vector<std::string> &program) {
  std::signal(SIGPIPE, SIG_IGN);
  Channel editor(STDIN_FILENO, STDOUT_FILENO);
  if (const std::string objection = objection_to(gdb_command[0]); !objection.empty()) return refuse(editor, objection);
  const Piped process(gdb_command);
  Channel gdb(process.output, process.input);
  Relay relay(editor, gdb, program);
  for (pollfd sides[] = {{editor.input(), POLLIN}, {gdb.input(), POLLIN}};;) {
    if (poll(sides, 2, -1) < 0) continue;
    if (sides[0].revents && !editor.fill()) return 0;
    while (auto message = editor.take()) relay.from_editor(std::move(*message));
    if (sides[1].revents && !gdb.fill()) return relay.conclude();
    while (auto message = gdb.take()) relay.from_gdb(std::move(*message));
  }
}

} // namespace runnel::cli::dap
