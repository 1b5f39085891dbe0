#pragma once

#include "support/system.h"

#include <sched.h>

#include <chrono>

namespace runnel::cpu {

/// A few times what it costs to sleep and be woken.
inline constexpr std::chrono::microseconds spin_time{150};
/// After this, a spinning thread offers its core to others.
inline constexpr std::chrono::microseconds greedy_time{20};

/// Returns false if the condition did not come true soon.
template <class Condition> bool spin_until(const Condition &condition) {
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    for (int i = 0; i < 32; ++i) {
      if (condition()) return true;
      pause_spinning();
    }
    const auto spent = std::chrono::steady_clock::now() - start;
    if (spent > spin_time) return false;
    if (spent > greedy_time) sched_yield();
  }
}

} // namespace runnel::cpu
