#pragma once

#include "devices/cpu/prepared_launch.h"
#include "devices/cpu/worker_pool.h"

namespace runnel::cpu {

/// One thread's share of a launch, which it runs in spells. Each spell is timed, and may have other code.
class Spells {
public:
  struct Pace {
    uint64_t nanoseconds = 0, units = 0;

    double per_unit() const { return static_cast<double>(nanoseconds) / static_cast<double>(units); }
  };

  Spells(Claims::Run first, Claims &claims, uint64_t grain) : left_(first), claims_(claims), step_(grain) {}

  bool is_over() const { return !left_; }

  // For these, the share must not be over.

  /// Asks `goes_on` after each millisecond or unit, whichever is longer, with the spell's time so far.
  Pace run_while(const PreparedLaunch &code, const std::function<bool(uint64_t)> &goes_on);
  /// Returns the nanoseconds that it took.
  uint64_t finish_on(const PreparedLaunch &code);
  /// Finishes on the new code once a turn shows it to be not much slower than the old, whose pace is `so_far`.
  void change_over(const PreparedLaunch &old_code, Pace so_far, const PreparedLaunch &new_code);

private:
  std::optional<Claims::Run> left_;
  Claims &claims_;
  uint64_t step_;
};

} // namespace runnel::cpu
