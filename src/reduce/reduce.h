#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace runnel::reduce {

struct Options {
  std::string recording, output = "reduced";
  std::vector<std::string> devices;
  uint64_t launch = 0;   ///< 0 for the first that differs.
  double timeout = 60;   ///< A launch that takes longer could not be run hundreds of times.
  double time_limit = 0; ///< 0 for none.
};

/// `runnel reduce`. It prints its report, gives its exit status, and throws what keeps it from doing its work.
int reduce(const Options &options);

} // namespace runnel::reduce
