#pragma once

#include "generator/test_case.h"

namespace runnel::random_kernels {

struct Outcome {
  enum Status : uint8_t { Finished, Unsupported, Failed };
  Status status;
  /// The bytes of all buffers in a row if it finished, with one NaN and one zero standing for all; otherwise why not.
  std::string data;
};

/// Runs the test in this process, on the first CPU device of the only platform that the ICD loader shows.
Outcome execute(const TestCase &test, const Cuts &cuts);

/// Where the data of two finished runs first differ.
std::string describe_difference(const TestCase &test, const std::string &expected, const std::string &actual);

} // namespace runnel::random_kernels
