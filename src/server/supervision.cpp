#include "server/supervision.h"

#include "server/connection.h"
#include "support/files.h"
#include "support/system.h"

#include <fmt/core.h>
#include <llvm/Support/ErrorHandling.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <charconv>
#include <csignal>
#include <cstring>
#include <mutex>
#include <thread>

namespace runnel::server {
namespace {

using wire::Outcome;

constexpr int tick_milliseconds = 50;
constexpr uint64_t mebibyte = compiler::limits::mebibyte;

uintptr_t stack_bottom = 0;

std::mutex budget_mutex;
wire::Budget budget;
uint64_t budget_start = 0;

template <class... Args> [[noreturn]] void end_with(Outcome outcome, fmt::format_string<Args...> text, Args &&...args) {
  char reason[4096];
  const size_t size = fmt::format_to_n(reason, sizeof reason, text, std::forward<Args>(args)...).size;
  give_up(outcome, {reason, std::min(size, sizeof reason)});
}

void on_crash(int number, siginfo_t *info, void *) {
  const uintptr_t above_guard = reinterpret_cast<uintptr_t>(info->si_addr) - (stack_bottom - mebibyte);
  if (number == SIGSEGV && info->si_code > 0 && above_guard < 2 * mebibyte)
    give_up(Outcome::Crash, "the program nests too deeply for the compiler's stack");
  end_with(Outcome::Crash, "the compiler crashed with {}; please report it", signal_name(number));
}

[[noreturn]] void on_lack_of_memory() { give_up(Outcome::OutOfMemory, "the compiler ran out of memory"); }

uint64_t milliseconds_used() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return used.tv_sec * 1000 + used.tv_nsec / 1'000'000;
}

void enforce_budget() {
  const std::lock_guard lock(budget_mutex);
  if (milliseconds_used() - budget_start > budget.milliseconds)
    end_with(Outcome::OutOfTime, "the compiler has run for {:g} s, which is the limit",
             static_cast<double>(budget.milliseconds) / 1000);
  if (memory_in_use() > budget.memory_bytes)
    end_with(Outcome::OutOfMemory, "the compiler needs more than {} MiB of memory, which is the limit",
             budget.memory_bytes / mebibyte);
}

/// The socket's closing is not enough, as the host's own children may hold a copy of it.
[[noreturn]] void watch() {
  ucred host{};
  socklen_t size = sizeof host;
  getsockopt(wire::socket_number, SOL_SOCKET, SO_PEERCRED, &host, &size);
  constexpr long pidfd_open = 434; // Later than glibc 2.28, and the same on every architecture.
  pollfd ends[] = {{wire::socket_number, POLLRDHUP}, {static_cast<int>(syscall(pidfd_open, host.pid, 0)), POLLIN}};
  while (poll(ends, std::size(ends), tick_milliseconds) <= 0 && (kill(host.pid, 0) == 0 || errno != ESRCH))
    enforce_budget();
  leave();
}

} // namespace

void report_failures() {
  pthread_attr_t attributes;
  void *bottom = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
  }
  stack_bottom = reinterpret_cast<uintptr_t>(bottom);
  static char spare[size_t{128} << 10];
  const stack_t spare_stack{.ss_sp = spare, .ss_size = sizeof spare};
  sigaltstack(&spare_stack, nullptr);

  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS})
    sigaction(number, &action, nullptr);
  std::signal(SIGXCPU,
              [](int) { give_up(Outcome::OutOfTime, "the compiler has used all the time that `ulimit -t` allows"); });
  std::signal(SIGXFSZ, SIG_IGN);

  std::set_new_handler(on_lack_of_memory);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { on_lack_of_memory(); });
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { end_with(Outcome::Fault, "the compiler gave up: {}", reason); });
}

void start_watchdog() { std::thread(watch).detach(); }

void start_budget(const wire::Budget &given) {
  const std::lock_guard lock(budget_mutex);
  budget = given;
  budget_start = milliseconds_used();
}

uint64_t memory_in_use() {
  char text[128];
  const ssize_t size = read(Descriptor(open("/proc/self/statm", O_RDONLY | O_CLOEXEC)).number(), text, sizeof text);
  uint64_t whole = 0, resident = 0, of_files = 0;
  const char *at = text, *end = text + std::max<ssize_t>(size, 0);
  for (uint64_t *pages : {&whole, &resident, &of_files})
    if (at < end) at = std::from_chars(at, end, *pages).ptr + 1;
  return (resident - of_files) * getpagesize();
}

} // namespace runnel::server
