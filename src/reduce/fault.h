#pragma once

#include "capture/compare/judge.h"

namespace runnel::reduce {

using namespace capture;

/// A launch that shows the fault, or with no kernel a build that does, and how the drivers did on it.
struct Case {
  Snapshot snapshot;
  Reply reply;     ///< Of the faulty device.
  Finding finding; ///< Of a launch: that reply against the scalar reference.
  std::vector<View> views;
  double checker_seconds = 0, device_seconds = 0;

  bool is_build() const { return snapshot.kernel.empty(); }
  /// Whether its results may be as OpenCL allows.
  bool is_in_doubt() const { return !is_build() && finding.standings.at(0) == Standing::Unsure; }
};

/// What a smaller case must keep.
struct Fault {
  std::string place; ///< In the recording.
  Choice device;
  std::vector<Choice> witnesses; ///< The other sides, which are right.
  bool is_recorded_platform = false;

  /// Such as "PoCL crashes (SIGSEGV)".
  std::string describe(const Case &shown) const;
};

/// Such as "SIGSEGV", without the driver's last words.
std::string signal_of(const Reply &crash);
uint64_t line_count(const Snapshot &snapshot);
uint64_t work_items(const Range &range);
/// Such as "12 lines, 1 work-item and 4 bytes".
std::string size_of(const Snapshot &snapshot);

} // namespace runnel::reduce
