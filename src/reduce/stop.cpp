#include "reduce/stop.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <optional>

namespace runnel::reduce {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> is_signalled;
std::optional<std::chrono::time_point<Clock, std::chrono::duration<double>>> deadline;

} // namespace

void catch_requests_to_stop(double seconds) {
  if (seconds > 0) deadline = Clock::now() + std::chrono::duration<double>(seconds);
  struct sigaction action{}, before{};
  action.sa_handler = [](int) { is_signalled = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    if (sigaction(signal, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
}

bool is_asked_to_stop() { return is_signalled || (deadline && Clock::now() > *deadline); }

} // namespace runnel::reduce
