#pragma once

#include <atomic>
#include <cstdint>

namespace runnel::cpu {

/// While only one of the process's threads runs code with atomics, they need no lock. Every such thread holds one of
/// these meanwhile.
class AtomicsTicket {
public:
  enum class Wish : bool { Shared, Alone };

  /// Waits while another thread is alone. One that wishes to be must not wait for anything until its ticket ends.
  explicit AtomicsTicket(Wish wish);
  ~AtomicsTicket();
  AtomicsTicket(const AtomicsTicket &) = delete;

  bool is_alone() const { return is_alone_; }

private:
  std::atomic<uint32_t> &gate_;
  bool is_alone_;
};

/// Whether one thread without locks has beaten all threads with them, for one piece of code. Launches may race to
/// update it, as it is only a guide.
class SoloRecord {
public:
  /// Called once for each launch that could run so.
  bool is_worth_a_try();
  void record(bool has_won);
  bool has_won_last() const { return wins_.load(std::memory_order_relaxed) > 0; }

private:
  std::atomic<uint32_t> pause_{0}, losses_{0}, wins_{0};
};

} // namespace runnel::cpu
