#pragma once

#include "capture/compare/judge.h"

namespace runnel::capture {

/// A finding, and where it was made.
struct Incident {
  uint64_t launch = 0; ///< The latest that can have caused it.
  std::string place;
  bool in_launch = false; ///< That launch had equal inputs on all sides.
  Finding finding;
};

struct SearchResult {
  std::optional<Incident> harmless, decisive; ///< The first of each kind.
  uint64_t harmless_count = 0;
  bool saw_atomic_order = false;
  uint64_t launches_compared = 0, reads_compared = 0;
  uint64_t failures_on_all_sides = 0; ///< Builds and launches that the recorded driver refused too.
};

/// Replays on all devices side by side, one command at a time, or on a single one beside the recorded results. After a
/// harmless difference all go on from the same state, and any other ends the search.
SearchResult compare_step_by_step(Workshop &workshop, const std::vector<Choice> &choices);

/// Looks for a fault that needs commands to be queued without waits, as the program queued them.
std::optional<Incident> compare_with_overlap(Workshop &workshop, const Choice &choice, double seconds);

} // namespace runnel::capture
