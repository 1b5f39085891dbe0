#pragma once

#include "reduce/referee.h"

#include <set>

namespace runnel::reduce {

/// The smallest case so far.
class Reduction {
public:
  /// Is called at once, and then after gains, as often as that takes little of the time.
  using Save = std::function<void(const Case &best, uint64_t tests)>;
  Reduction(Referee &referee, Case original, Save save);

  /// Adopts the snapshot if it shows the fault. Throws Stopped.
  bool attempt(Snapshot snapshot);
  /// Tests the best case once more. If it passes now, this goes back to an earlier one that does not, and is false.
  bool confirm();
  void save();

  const Case &best() const { return best_; }
  Referee &referee() const { return referee_; }
  uint64_t tests() const { return tried_.size(); }
  uint64_t gains() const { return gains_; }

private:
  void adopt(Case smaller);
  void show_progress();

  Referee &referee_;
  Save save_;
  Case best_;
  std::vector<Case> earlier_; ///< The original, and then each that was at most half as long as the one before.
  std::set<Hash128> tried_;
  uint64_t gains_ = 0;
  Stopwatch since_start_, since_shown_, since_saved_;
  double saving_seconds_ = 0;
  bool is_saved_ = false, is_shown_ = true;
};

} // namespace runnel::reduce
