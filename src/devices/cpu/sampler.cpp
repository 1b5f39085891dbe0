#include "devices/cpu/sampler.h"

#include "devices/cpu/host/architecture.h"
#include "protocol/serial.h"
#include "runtime/profile_log.h"
#include "runtime/threads.h"
#include "support/log.h"
#include "support/system.h"

#include <csignal>
#include <ctime>

namespace runnel::cpu {
namespace {

/// Few programs use it, and it is ignored if one puts the default action back.
constexpr int sample_signal = SIGURG;

using Running = std::atomic<const SampledCode *>;

void on_sample(int, siginfo_t *info, void *context) {
  if (info->si_code != SI_TIMER) return;
  const SampledCode *code = static_cast<Running *>(info->si_value.sival_ptr)->load(std::memory_order_relaxed);
  if (!code) return;
  const uintptr_t address = interrupted_instruction(context);
  std::atomic_ref(code->counts[std::min(address - code->address, code->counts.size() - 1)])
      .fetch_add(1, std::memory_order_relaxed);
}

bool install_handler() {
  struct sigaction action{};
  sigaction(sample_signal, nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
    warn("the program handles SIGURG itself, so the profile has no times by line");
    return false;
  }
  action.sa_sigaction = on_sample;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  return sigaction(sample_signal, &action, nullptr) == 0;
}

/// The child of a fork has none of its parent's timers.
struct Process {};

class ThreadTimer {
public:
  ThreadTimer() = default;
  ThreadTimer(const ThreadTimer &) = delete;
  ~ThreadTimer() {
    if (timer_ && owner_ == &per_process<Process>()) timer_delete(*timer_);
  }

  Running &running() {
    if (std::exchange(owner_, &per_process<Process>()) != owner_) start();
    return running_;
  }

private:
  void start() {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = sample_signal;
    event.sigev_value.sival_ptr = &running_;
    event._sigev_un._tid = thread_id();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_.emplace()) != 0) return timer_.reset();
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, sample_signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    constexpr timespec period{0, 1'000'000}; // Linux rounds it up to its tick.
    constexpr itimerspec times{period, period};
    timer_settime(*timer_, 0, &times, nullptr);
  }

  Running running_{nullptr};
  std::optional<timer_t> timer_;
  const Process *owner_ = nullptr;
};

} // namespace

SampledCode SampledCode::of(const KernelRequest &request, const LoadedObject &object) {
  static const bool has_handler = install_handler();
  if (!has_handler) return {};
  const auto address = reinterpret_cast<uintptr_t>(object.code().data());
  compiler::Digest none{};
  compiler::serial::Writer description{.last_unit = &none};
  description(profile::Code{request, std::string(object.described()), address});
  const uint64_t size = (description.bytes.size() + 7) / 8 * 8, count = object.code().size() + 1;
  const std::span<std::byte> file =
      profile::map_new_file(profile::code_prefix, sizeof size + size + count * sizeof(profile::SampleCount));
  if (file.empty()) return {};
  description.bytes.copy(reinterpret_cast<char *>(&file[sizeof size]), size);
  std::memcpy(file.data(), &size, sizeof size);
  return {address, {reinterpret_cast<profile::SampleCount *>(&file[sizeof size + size]), count}};
}

void Sampling::start(const SampledCode &code) {
  thread_local ThreadTimer timer;
  running_ = &timer.running();
  running_->store(&code, std::memory_order_relaxed);
}

} // namespace runnel::cpu
