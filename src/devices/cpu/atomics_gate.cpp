#include "devices/cpu/atomics_gate.h"

#include "devices/cpu/spinning.h"
#include "runtime/threads.h"

#include <algorithm>

namespace runnel::cpu {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// Beside the number of shared tickets, those that wait included.
constexpr uint32_t alone_bit = 1U << 31;

struct Gate {
  std::atomic<uint32_t> state{0};
};

} // namespace

AtomicsTicket::AtomicsTicket(Wish wish) : gate_(per_process<Gate>().state) {
  uint32_t state = 0;
  is_alone_ = wish == Wish::Alone && gate_.compare_exchange_strong(state, alone_bit);
  if (is_alone_) return;
  state = ++gate_;
  if (!(state & alone_bit) || spin_until([&] { return !(gate_ & alone_bit); })) return;
  while ((state = gate_) & alone_bit) futex_wait(&gate_, state);
}

AtomicsTicket::~AtomicsTicket() {
  if (!is_alone_)
    --gate_;
  else if (gate_.fetch_sub(alone_bit) != alone_bit)
    futex_wake(&gate_);
}

bool SoloRecord::is_worth_a_try() {
  const uint32_t pause = pause_.load(relaxed);
  if (pause) pause_.store(pause - 1, relaxed);
  return pause == 0;
}

void SoloRecord::record(bool has_won) {
  // The time to beat comes from launches on all threads, and would go stale without any.
  constexpr uint32_t wins_in_a_row = 32, most_losses = 5;
  const uint32_t wins = has_won ? wins_.load(relaxed) + 1 : 0;
  const uint32_t losses = has_won ? 0 : std::min(losses_.load(relaxed) + 1, most_losses);
  wins_.store(wins, relaxed);
  losses_.store(losses, relaxed);
  pause_.store(has_won ? wins % wins_in_a_row == 0 : 1U << 2 * (losses - 1), relaxed);
}

} // namespace runnel::cpu
