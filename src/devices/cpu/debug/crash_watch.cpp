#include "devices/cpu/debug/crash_watch.h"

#include "devices/cpu/debug/crash_report.h"
#include "devices/cpu/variant.h"
#include "protocol/processor.h"
#include "support/scope_exit.h"
#include "support/system.h"

#include <pthread.h>
#include <unistd.h>

namespace runnel::cpu {
namespace {

struct ThreadState {
  GuardedStack stack{size_t{8} << 20};
  const WatchedLaunch *launch = nullptr;
};

/// Not thread_local, whose first use on a thread allocates, as a signal handler must not.
pthread_key_t state_key;
struct sigaction earlier_actions[NSIG];

void pass_on(int number, siginfo_t *info, void *context) {
  const struct sigaction &earlier = earlier_actions[number];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    // A fault happens again on return, and a signal that was sent has to be sent again.
    sigaction(number, &earlier, nullptr);
    if (info->si_code <= 0) raise(number);
  } else if (earlier.sa_flags & SA_SIGINFO) {
    earlier.sa_sigaction(number, info, context);
  } else {
    earlier.sa_handler(number);
  }
}

void on_fault(int number, siginfo_t *info, void *context) {
  const auto *state = static_cast<const ThreadState *>(pthread_getspecific(state_key));
  if (!state || !state->launch || info->si_code <= 0) return pass_on(number, info, context);
  static constinit std::atomic<pid_t> reporter{0};
  pid_t first = 0;
  if (reporter.compare_exchange_strong(first, thread_id()))
    report_crash(*state->launch, Fault::of(*info, context));
  else
    while (first != thread_id()) pause(); // One report will do, and the process ends after it.
  sigaction(number, &earlier_actions[number], nullptr);
}

void install_handlers() {
  pthread_key_create(&state_key, [](void *state) { delete static_cast<ThreadState *>(state); });
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : fault_signals) sigaction(number, &action, &earlier_actions[number]);
}

ThreadState &thread_state() {
  [[maybe_unused]] static const bool installed = (install_handlers(), true);
  if (!pthread_getspecific(state_key)) pthread_setspecific(state_key, new ThreadState);
  return *static_cast<ThreadState *>(pthread_getspecific(state_key));
}

} // namespace

bool reports_crashes() { return this_processor().is_watched; }

void run_watched(const Variant &variant, const LaunchRecord &record, std::byte *arena, uint64_t first_group,
                 const std::function<void(const LaunchRecord &)> &run) {
  ThreadState &state = thread_state();
  WatchedLaunch launch{variant, record, arena, first_group, {}, &state.stack};
  launch.record.running_group = &launch.group;
  variant.source().info.name.copy(launch.kernel_name, sizeof launch.kernel_name - 1);

  state.launch = &launch;
  const ScopeExit unwatch([&] { state.launch = nullptr; });
  state.stack.call([&] { run(launch.record); });
}

} // namespace runnel::cpu
