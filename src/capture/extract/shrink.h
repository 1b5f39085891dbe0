#pragma once

#include "capture/compare/judge.h"

namespace runnel::capture {

/// A launch, and how one device does on it.
struct Trial {
  Snapshot snapshot;
  Finding finding;

  bool has_reference() const { return !finding.standings.empty(); }
  Standing standing() const { return finding.standings.at(0); }
};

/// Of a launch whose groups the driver chooses, the work-items.
uint64_t group_count(const Range &range);
/// Makes any part of a launch see the sizes and group ids of the whole.
std::string prelude_for_part(const Range &whole);
bool looks_at_launch(const Program &program);

/// Runs launches on one device and on the scalar reference.
class Shrinker {
public:
  Shrinker(Workshop &workshop, const Choice &choice)
      : workshop_(workshop), choice_(choice), device_(workshop.hire(choice)) {}

  Trial run(Snapshot snapshot);
  /// The fewest work-groups, and the least input, that were found to fail as `whole` does. The checker must be quiet
  /// about `whole`, and is about the result.
  Trial shrink(Trial whole);

private:
  Reply run_on(Worker &worker, const Snapshot &snapshot) const;
  /// Groups from `begin` up to `end`, in each dimension.
  struct Box {
    Triple begin, end;
  };
  bool still_fails(const Snapshot &snapshot);
  Snapshot fewest_groups(const Snapshot &whole);
  Snapshot least_input(const Trial &trial);
  bool accept(Trial &best, Snapshot smaller);

  Workshop &workshop_;
  Choice choice_;
  std::unique_ptr<Worker> device_;
  Standing symptom_{};
};

} // namespace runnel::capture
