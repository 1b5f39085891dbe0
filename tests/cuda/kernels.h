#pragma once

#include "common/harness.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <thread>

namespace runnel::test {

/// The mock driver has a twin of each. mix_in looks at its group so that its grids cover the range exactly.
inline const char *const common_kernels = R"(
kernel void mix_in(global uint *values, uint term) {
  size_t at = get_global_id(1) * get_global_size(0) + get_group_id(0) * get_enqueued_local_size(0) + get_local_id(0);
  values[at] = values[at] * 3 + term;
}
#ifdef cl_nv_device_attribute_query
ulong now(void) { ulong time; asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)); return time; }
kernel void linger(int milliseconds) { for (ulong start = now(); now() - start < milliseconds * 1000000ul;) {} }
kernel void go_astray(global int *values) { values[(1l << 40) + get_global_id(0)] = 1; }
#endif
)";

inline std::vector<cl_device_id> gpus() {
  std::vector<cl_device_id> found = all_devices();
  std::erase_if(found, [](cl_device_id device) {
    return !info_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS).ends_with("cl_nv_device_attribute_query");
  });
  return found;
}

/// Reports the test as skipped where there is no GPU.
class OnGpu : public testing::Test {
protected:
  void SetUp() override {
    if (gpus().empty()) GTEST_SKIP() << "there is no NVIDIA GPU";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }
  static Session session(cl_command_queue_properties properties = 0) { return Session(properties, gpus().front()); }
  static Kernel common_kernel(const Session &on, const char *name, const std::string &options = "") {
    return on.kernel(common_kernels, name, "-cl-std=CL3.0 " + options);
  }
};

/// One context with all devices, and a session on each. The CPU's is the first.
inline std::deque<Session> shared_sessions(cl_command_queue_properties properties = 0,
                                           void (*listener)(const char *, const void *, size_t, void *) = nullptr) {
  const std::vector<cl_device_id> devices = all_devices();
  const Context context(create(clCreateContext, nullptr, devices.size(), devices.data(), listener, nullptr));
  std::deque<Session> sessions;
  for (cl_device_id device : devices) {
    Session &session = sessions.emplace_back(0, devices.front());
    CHECK_CL(clRetainContext(context));
    session.device = device;
    session.context = Context(context.get());
    session.queue = Queue(create(clCreateCommandQueue, context, device, properties));
  }
  return sessions;
}

inline cl_int launch_unobserved(const Session &on, cl_kernel kernel, size_t items) {
  return clEnqueueNDRangeKernel(on.queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
}

/// For what another thread brings about. It gives up only after far longer than a loaded machine needs.
inline bool eventually(const auto &holds) {
  for (int attempt = 0; attempt < 30'000; ++attempt, std::this_thread::sleep_for(std::chrono::milliseconds(1)))
    if (holds()) return true;
  return false;
}

inline bool is_available(cl_device_id device) { return info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_AVAILABLE); }

inline cl_int context_error(cl_device_id device) {
  cl_int status = CL_SUCCESS;
  const Context context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
  return status;
}

inline cl_int status_of(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

} // namespace runnel::test
