#pragma once

#include "analysis/layout/types.h"

#include <optional>

namespace runnel::analysis {

struct Difference {
  std::string member; ///< A path such as `balls[0].centre`, or empty if only the sizes differ.
  std::string what;
  std::string fix;
};

/// The first place at which a kernel would not find what the host wrote. Only the bytes count: `float[3]` in the right
/// place stands for a `float3`, and the host may spell out its padding.
std::optional<Difference> first_difference(const Type &device, const Type &host);

} // namespace runnel::analysis
