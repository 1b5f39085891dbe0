#include "support/child.h"

#include "support/log.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

namespace runnel {
namespace {

constexpr int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
volatile std::sig_atomic_t running_child = 0;

void forward_stop_signals() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int signal, siginfo_t *origin, void *) {
    if (running_child && origin->si_code != SI_KERNEL) kill(running_child, signal); // A terminal signals it itself.
  };
  for (const int signal : stop_signals) sigaction(signal, &action, nullptr);
}

void insist(bool holds, const std::string &what) {
  if (!holds) throw std::system_error(errno, std::generic_category(), what);
}

} // namespace

std::vector<char *> pointers_to(std::vector<std::string> &words) {
  std::vector<char *> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

int become(std::vector<std::string> command) {
  execvp(command[0].c_str(), pointers_to(command).data());
  const int error = errno;
  warn("cannot run {}: {}", command[0], std::strerror(error));
  return error == ENOENT ? 127 : 126;
}

Ending run_to_end(std::vector<std::string> command) {
  const std::string program = command[0];
  int failure[2];
  insist(pipe2(failure, O_CLOEXEC) == 0, "cannot start " + program);
  const auto inherited = std::signal(SIGCHLD, SIG_DFL); // While it is ignored, a child leaves no status.
  const pid_t child = fork();
  insist(child >= 0, "cannot start " + program);
  if (child == 0) {
    std::signal(SIGCHLD, inherited);
    const int status = become(std::move(command));
    _exit(write(failure[1], "", 1) == 1 ? status : 126);
  }
  running_child = child;
  forward_stop_signals();
  close(failure[1]);
  char mark = 0;
  const bool started = read(failure[0], &mark, 1) == 0;
  close(failure[0]);
  int status = 0;
  insist(waitpid(child, &status, 0) == child, "cannot wait for " + program);
  running_child = 0;
  return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{WEXITSTATUS(status), 0, started};
}

} // namespace runnel
