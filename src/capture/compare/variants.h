// Other ways to compute a kernel that OpenCL allows. If they move a result, so may any driver.
#pragma once

#include "capture/replay/snapshot.h"

namespace runnel::capture {

/// What a program's text suggests that its results may depend on.
struct Traits {
  bool atomics = false, collectives = false, reals = false, relaxed_math = false, looks_at_groups = false;
  /// Something else that is up to the driver, and that no variant changes.
  std::string open_choice;

  /// The program must hold its sources.
  void add(const Program &program);
  void add(const Sampler &sampler);
  /// After its program.
  void add(const Range &range);
  static Traits of(const Snapshot &snapshot);
  static Traits of_recording(const std::string &path);
};

struct Variant {
  std::string prelude;
  bool reorders = false; ///< It changes the order of work-items, and not the rounding.
};
std::vector<Variant> variants_for(const Traits &traits);

} // namespace runnel::capture
