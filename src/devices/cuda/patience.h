#pragma once

#include "support/system.h"

#include <algorithm>
#include <chrono>

namespace runnel::cuda {

/// How to wait for a GPU without spinning a core for long, yet adding no more than about 1% to the wait.
class Patience {
public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::microseconds shortest_nap{20}, longest_nap{1000};

  static constexpr std::chrono::milliseconds brief{1}, usual{5};

  Patience() = default;
  explicit Patience(Clock::time_point start) : start_(start) {}

  bool may_spin(std::chrono::milliseconds limit = usual) const { return waited() < limit; }
  std::chrono::microseconds nap() const { return std::clamp(waited() / 128, shortest_nap, longest_nap); }

private:
  std::chrono::microseconds waited() const {
    return std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start_);
  }

  Clock::time_point start_ = Clock::now();
};

/// Lets other threads at the driver's locks.
inline void pause_briefly() {
  for (int i = 0; i < 4; ++i) pause_spinning();
}

} // namespace runnel::cuda
