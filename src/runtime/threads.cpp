#include "runtime/threads.h"

#include "runtime/host_resources.h"
#include "support/system.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>

namespace runnel {
namespace {

constexpr size_t stack_bytes = size_t{16} << 20;

struct Start {
  const char *name;
  std::function<void()> body;
};

void *thread_main(void *argument) {
  const std::unique_ptr<Start> start(static_cast<Start *>(argument));
  pthread_setname_np(pthread_self(), start->name);
  std::fesetenv(FE_DFL_ENV);
  start->body();
  return nullptr;
}

} // namespace

bool start_thread(const char *name, std::function<void()> body) {
  const cpu_set_t &cores = process_cores();
  auto *start = new (std::nothrow) Start{name, std::move(body)};
  if (!start) return false;

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

  pthread_t thread;
  const SignalsBlocked blocked;
  const auto create = [&](size_t mask_bytes) {
    pthread_attr_setaffinity_np(&attributes, mask_bytes, &cores);
    return pthread_create(&thread, &attributes, thread_main, start) == 0;
  };
  // The cgroup may have lost those cores since, or a sandbox may forbid the choice.
  const bool started = create(sizeof cores) || create(0);
  pthread_attr_destroy(&attributes);
  if (!started) delete start;
  return started;
}

void futex_wait(const void *word, uint32_t expected, std::chrono::microseconds limit) {
  const timespec timeout{limit.count() / 1'000'000, limit.count() % 1'000'000 * 1000};
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, limit.count() ? &timeout : nullptr);
}

void futex_wake(const void *word, int count) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count); }

} // namespace runnel
