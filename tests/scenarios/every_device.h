#pragma once

#include "common/harness.h"

#include <gtest/gtest.h>

namespace runnel::test {

/// Calls `test(session)` for each of Runnel's devices.
template <class Test> void on_every_device(Test test) {
  for (cl_device_id device : all_devices()) {
    SCOPED_TRACE(info_text(clGetDeviceInfo, device, CL_DEVICE_NAME));
    test(Session(0, device));
  }
}

inline testing::AssertionResult contains(const std::string &text, const std::string &part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "there is no \"" << part << "\" in:\n" << text;
}

} // namespace runnel::test
