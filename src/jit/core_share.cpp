#include "jit/core_share.h"

#include "runtime/event.h"

#include <algorithm>
#include <atomic>

namespace runnel::jit {
namespace {

/// Compiles take one part in so many of the cores' time.
constexpr int64_t parts = 7;

/// When the compiles so far will have been earned.
constinit std::atomic<int64_t> all_paid_off_at{0}, hot_code_paid_off_at{0};
constinit std::atomic<int64_t> waited{0};

int64_t now() { return static_cast<int64_t>(host_time()); }

} // namespace

bool CoreShare::is_due(Purpose purpose) {
  const int64_t credit = purpose == LongShot ? 500'000'000 : 1'100'000'000;
  return (purpose == HotCode ? hot_code_paid_off_at : all_paid_off_at).load(std::memory_order_relaxed) <=
         now() + credit;
}

void CoreShare::charge(int64_t nanoseconds, int64_t earliest) const {
  const auto add_to = [&](std::atomic<int64_t> &paid_off_at) {
    int64_t before = paid_off_at;
    while (!paid_off_at.compare_exchange_weak(before, std::max(before, earliest) + nanoseconds * parts / cores_)) {
    }
  };
  add_to(all_paid_off_at);
  if (purpose_ == HotCode) add_to(hot_code_paid_off_at);
}

CoreShare::CoreShare(Purpose purpose, unsigned cores, uint64_t expected_nanoseconds)
    : purpose_(purpose), cores_(cores), expected_nanoseconds_(static_cast<int64_t>(expected_nanoseconds)),
      start_(now()) {
  charge(expected_nanoseconds_, start_);
}

CoreShare::~CoreShare() {
  // One very long compile must not keep all other kernels from their hot code for many times as long.
  constexpr int64_t most_overrun = 500'000'000;
  charge(std::min(std::min(now() - start_, most_nanoseconds_) - expected_nanoseconds_, most_overrun), 0);
}

bool WaitForHotCode::is_allowed() { return waited.load(std::memory_order_relaxed) / 1'000'000 < most_milliseconds; }

WaitForHotCode::WaitForHotCode() : start_(now()) {}

WaitForHotCode::~WaitForHotCode() { waited += now() - start_; }

} // namespace runnel::jit
