#pragma once

#include "reduce/fault.h"

#include <chrono>

namespace runnel::reduce {

class Stopwatch {
public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// To launch it, or with no kernel to build it.
Request request_for(const Snapshot &snapshot);
/// Sets the finding and the views of a launch. Is false if the reference has no result.
bool weigh(Workshop &workshop, const Choice &choice, Case &tried);

/// Says whether a smaller case is sound and still shows the fault.
class Referee {
public:
  Referee(Workshop &workshop, const Fault &fault, const Case &original);

  /// `like` is the best case so far.
  std::optional<Case> test(Snapshot snapshot, const Case &like);
  /// With ten times the patience for a hang.
  std::optional<Case> test_again(const Case &again);
  /// What the scalar reference leaves, or nothing.
  std::optional<State> run_on_reference(const Snapshot &snapshot);

private:
  /// Gives what the launch leaves under the checker.
  std::optional<State> clear(const Snapshot &snapshot, const Case &like);
  bool fails_alike(Case &tried, const Case &like, const State &checked);
  bool is_right_on_witnesses(const Case &tried);

  Workshop &workshop_;
  const Fault &fault_;
  Checker::Depth depth_ = Checker::Depth::EvenEqualWrites;
  std::optional<Checker> checker_;
  std::vector<std::unique_ptr<Worker>> witnesses_;
  double slowest_success_ = 0; ///< On the faulty device.
  double patience_ = 1;
};

} // namespace runnel::reduce
