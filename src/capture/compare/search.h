#pragma once

#include "capture/compare/judge.h"

namespace runnel::capture {

/// A finding, and where it was made.
struct Incident {
  uint64_t launch = 0; ///< The latest that can have caused it.
  std::string place;
  bool in_launch = false; ///< That launch had equal inputs on all sides.
  Finding finding;
  std::optional<Snapshot> alone; ///< Of a decisive launch that needs nothing from earlier ones but its inputs.
  Id built = 0;                  ///< The program, if the difference is in its build.
};

struct SearchResult {
  std::optional<Incident> harmless, decisive; ///< The first of each kind.
  uint64_t harmless_count = 0;
  uint64_t excused_count = 0; ///< Of those, the ones that were only likened to an earlier one.
  bool used_tolerance = false;
  bool saw_atomic_order = false;
  uint64_t launches_compared = 0, reads_compared = 0;
  uint64_t failures_on_all_sides = 0; ///< Builds and launches that the recorded driver refused too.
};

/// Such as "launch 3, kernel add".
std::string launch_name(uint64_t launch, const std::string &kernel);

/// Replays on all devices side by side, one command at a time, or on a single one beside the recorded results. After a
/// harmless difference all go on from the same state, and any other ends the search.
SearchResult compare_step_by_step(Workshop &workshop, const std::vector<Choice> &choices, LaunchRange range = {},
                                  bool thorough = false);

/// Looks for a fault that needs commands to be queued without waits, as the program queued them.
std::optional<Incident> compare_with_overlap(Workshop &workshop, const Choice &choice, uint64_t last_launch,
                                             double seconds);

} // namespace runnel::capture
