#pragma once

#include "common/harness.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

namespace runnel::test {

struct ApiTest : testing::Test, Session {
  Event user_event() const { return Event(create(clCreateUserEvent, context)); }
  Queue new_queue(cl_command_queue_properties properties = 0) const {
    return Queue(create(clCreateCommandQueue, context, device, properties));
  }
};

inline constexpr const char *increment_source = "kernel void increment(global int *a) { a[get_global_id(0)] += 1; }";

inline cl_int status_of(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

template <class T> std::vector<T> ramp(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

/// For what another thread is bound to do. The test's time limit catches it if it never does.
template <class Condition> void await(const Condition &condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::microseconds(200));
}

} // namespace runnel::test
