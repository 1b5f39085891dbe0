#pragma once

#include "check/reports.h"

#include <functional>

namespace runnel::test {

/// What the checker made of some launches.
struct Outcome {
  std::vector<Report> reports;
  size_t screened = 0; ///< How many passed their screen.
  size_t exact = 0;    ///< How many went to the exact check.
  std::string log;
};

/// For tests that need RUNNEL_LOG. They share one queue, as with a second only launches that the host waits for in
/// time are screened.
class Screening : public testing::Test {
protected:
  void SetUp() override;
  static const Session &session();
  static Outcome observe(const std::function<void()> &launches);
};

} // namespace runnel::test
