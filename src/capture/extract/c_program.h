#pragma once

#include "capture/compare/difference.h"

namespace runnel::capture {

/// A launch, and what it should leave. With no kernel, only a build.
struct Reproducer {
  const Snapshot &snapshot;
  const State &expected;
  const std::vector<View> &views;
  /// For each view, by how much a value may be off besides its near ulps. Without any, results must be exact.
  std::vector<double> tolerances;
  std::string symptom;        ///< A sentence for the reader.
  std::string platform;       ///< The one that it prefers.
  bool same_platform = false; ///< Whether that is the recorded one.
};

/// One C99 file that needs only OpenCL's header and loader.
std::string c_program(const Reproducer &reproducer);

} // namespace runnel::capture
