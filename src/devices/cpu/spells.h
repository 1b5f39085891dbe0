#pragma once

#include "devices/cpu/prepared_launch.h"
#include "devices/cpu/worker_pool.h"

namespace runnel::cpu {

/// One thread's share of a launch, which it runs in spells. Each spell is timed, and may have other code.
class Spells {
public:
  struct Pace {
    uint64_t nanoseconds = 0, units = 0;

    void operator+=(const Pace &more) { nanoseconds += more.nanoseconds, units += more.units; }
    double per_unit() const { return static_cast<double>(nanoseconds) / static_cast<double>(units); }
  };

  Spells(Claims::Run first, Claims &claims, uint64_t grain) : left_(first), claims_(claims), step_(grain) {}

  bool is_over() const { return !left_; }

  /// Asks `goes_on` about once in a millisecond, with the spell's time so far. The share must not be over.
  Pace run_while(const PreparedLaunch &code, const std::function<bool(uint64_t)> &goes_on);
  /// Runs the rest on the challenger, unless turns with the holder show that to be clearly slower. `so_far` is the
  /// holder's pace until now. Returns the challenger's.
  Pace finish_on_faster(const PreparedLaunch &holder, Pace so_far, const PreparedLaunch &challenger);

private:
  std::optional<Claims::Run> left_;
  Claims &claims_;
  uint64_t step_;
};

} // namespace runnel::cpu
