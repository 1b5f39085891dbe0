#include "jit/core_share.h"

#include "runtime/event.h"

#include <algorithm>
#include <atomic>

namespace runnel::jit {
namespace {

/// Compiles take one part in so many of the cores' time.
constexpr int64_t parts = 7;

/// When the compiles so far will have been earned.
constinit std::atomic<int64_t> paid_off_at{0};
constinit std::atomic<int64_t> waited{0};

int64_t now() { return static_cast<int64_t>(host_time()); }

} // namespace

bool CoreShare::is_due(bool is_promising) {
  const int64_t credit = is_promising ? 1'100'000'000 : 500'000'000;
  return paid_off_at.load(std::memory_order_relaxed) <= now() + credit;
}

CoreShare::CoreShare(unsigned cores, uint64_t expected_nanoseconds)
    : cores_(cores), expected_nanoseconds_(static_cast<int64_t>(expected_nanoseconds)), start_(now()) {
  // Threads that race here may each get a compile early, which does no harm.
  paid_off_at = std::max(paid_off_at.load(), start_) + expected_nanoseconds_ * parts / cores_;
}

CoreShare::~CoreShare() {
  // One very long compile must not keep all other kernels from their hot code for many times as long.
  constexpr int64_t most_overrun = 500'000'000;
  const int64_t overrun = std::min(now() - start_, most_nanoseconds_) - expected_nanoseconds_;
  paid_off_at += std::min(overrun, most_overrun) * parts / cores_;
}

bool WaitForHotCode::is_allowed() { return waited.load(std::memory_order_relaxed) / 1'000'000 < most_milliseconds; }

WaitForHotCode::WaitForHotCode() : start_(now()) {}

WaitForHotCode::~WaitForHotCode() { waited += now() - start_; }

} // namespace runnel::jit
