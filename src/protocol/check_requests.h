#pragma once

#include "protocol/code_requests.h"
#include "protocol/kernel_map.h"
#include "protocol/range_program.h"
#include "protocol/screen.h"
#include "support/check_options.h"

/// The requests (wire.h) by which the checker gets its kernels.
namespace runnel::check {

/// A kernel with its checks compiled in.
struct Instrumented {
  std::string bitcode;
  KernelMap map;
  size_t test_count = 0;
  /// None if the code calls the runtime at each access, which costs far more than tests do.
  std::optional<RangeProgram> ranges;
  std::optional<ScreenPlan> screen; ///< If one was asked for. With an obstacle, there is no code.
};

struct InstrumentRequest {
  static constexpr const char *name = "instrument";
  static constexpr bool is_cached = false; ///< The map quotes files that the unit only names.
  using Reply = Instrumented;

  compiler::KernelName kernel;
  Checks checks;
  std::optional<ScreenOptions> screen; ///< None for the exact check.
};

/// What a launch needs of the instrumented code.
struct Needs {
  std::vector<bool> tests; ///< Of bounds.
  /// An argument points into the middle of its object, or the runtime may allow an access that fails its test.
  bool is_general = false;
  std::vector<bool> switches; ///< Of a screen: one for each Switch.
};

/// A unit with the one kernel, and only the tests that are needed. It shares the variables of the original.
struct SpecialiseRequest {
  static constexpr const char *name = "specialise";
  using Reply = std::shared_ptr<const compiler::Unit>;

  compiler::KernelName kernel;
  Checks checks;
  std::string bitcode; ///< From Instrumented.
  Needs needs;
  std::optional<ScreenPlan> screen;
};

} // namespace runnel::check
