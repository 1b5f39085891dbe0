#pragma once

#include "common/harness.h"

namespace runnel::test {

/// Runs a check of each extension and OpenCL C feature that the device reports, and returns the names of those that
/// fail. Throws for one that has no check.
std::vector<std::string> failing_capabilities(const Session &on);

} // namespace runnel::test
