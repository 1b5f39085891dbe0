#include "support/child.h"

#include "support/log.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>

// ThreadSanitizer takes each call of clone() for a fork, and so the C library's other name for it is used.
extern "C" int __clone(int (*)(void *), void *, int, void *, ...); // NOLINT(bugprone-reserved-identifier)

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

std::vector<char *> pointers_to(std::vector<std::string> &words) {
  std::vector<char *> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

/// A call of posix_spawn, prepared so that making it allocates nothing.
class Spawn {
public:
  explicit Spawn(ChildSetup &setup) : setup_(setup), words_(pointers_to(setup.words)) {
    if (setup.environment) variables_ = pointers_to(*setup.environment);
    posix_spawn_file_actions_init(&actions_);
    for (const auto &[number, copy_of, path] : setup.streams)
      note(copy_of >= 0
               ? posix_spawn_file_actions_adddup2(&actions_, copy_of, number)
               : posix_spawn_file_actions_addopen(&actions_, number, path.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0600));
    posix_spawnattr_init(&attributes_);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes_, &none);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK);
  }
  Spawn(const Spawn &) = delete;
  ~Spawn() {
    posix_spawn_file_actions_destroy(&actions_);
    posix_spawnattr_destroy(&attributes_);
  }

  void leave_signals_behind() {
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes_, &all);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  }

  void make() {
    if (error_) return;
    note(posix_spawn(&process_, words_[0], &actions_, &attributes_, words_.data(),
                     variables_.empty() ? environ : variables_.data()));
  }

  pid_t process() const {
    if (error_) throw std::system_error(error_, std::generic_category(), "cannot run " + setup_.words[0]);
    return process_;
  }

private:
  void note(int error) { error_ = error_ ? error_ : error; }

  const ChildSetup &setup_;
  std::vector<char *> words_, variables_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  pid_t process_ = 0;
  int error_ = 0;
};

} // namespace

pid_t start_child(ChildSetup setup) {
  Spawn spawn(setup);
  spawn.make();
  return spawn.process();
}

// A go-between starts the program and ends. It shares our memory, as after vfork, so a large host costs nothing. It has
// no exit signal, which hides it from wait() too, and debuggers do not follow it.
pid_t start_detached(ChildSetup setup) {
  Spawn spawn(setup);
  spawn.leave_signals_behind();
  std::vector<std::max_align_t> stack((size_t{128} << 10) / sizeof(std::max_align_t));
  const auto go_between = [](void *prepared) {
    static_cast<Spawn *>(prepared)->make();
    return 0;
  };
  sigset_t all, callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  const pid_t between =
      __clone(go_between, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | CLONE_UNTRACED, &spawn);
  if (between > 0) waitpid(between, nullptr, __WALL);
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  if (between < 0) spawn.make(); // Emulators know only the C library's own kinds of clone.
  return spawn.process();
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
