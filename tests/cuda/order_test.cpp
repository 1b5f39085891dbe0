// Events, waits and faults of a GPU's queues. Runs on the mock driver and on real cards.
#include "kernels.h"

#include <future>
#include <thread>

namespace runnel::test {
namespace {

using Order = OnGpu;
using namespace std::chrono_literals;

cl_ulong time_of(cl_event event, cl_profiling_info which) {
  return info<cl_ulong>(clGetEventProfilingInfo, event, which);
}

TEST_F(Order, ThousandsOfLaunchesRunInTurn) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  const Memory values = on.zeros<cl_uint>(64);
  cl_uint expected = 0;
  for (cl_uint launch = 0; launch < 3000; ++launch) {
    const cl_uint term = launch < 500 ? launch : launch / 777; // Long runs of equal launches go in batches.
    if (launch % 1000 == 999) on.enqueue(kernel, {{64}}), expected = expected * 3 + term;
    set_arguments(kernel, values, term);
    CHECK_CL(launch_unobserved(on, kernel, 64));
    expected = expected * 3 + term;
  }
  EXPECT_EQ(on.read<cl_uint>(values), std::vector(64, expected));
}

TEST_F(Order, LaunchesBeyondOneGridCoverTheirRangeOnce) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  const Memory values = on.buffer(std::vector<cl_uint>(5 * 140'001, 1));
  on.run(kernel, {{5, 140'001}, {3, 2}}, values, 4);
  EXPECT_TRUE(on.read<cl_uint>(values) == std::vector(5 * 140'001, 7U));
}

TEST_F(Order, AUserEventHoldsBackTheQueueAndItsFailurePassesToAllBehindIt) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  const Memory values = on.zeros<cl_uint>(1);
  const Event gate(create(clCreateUserEvent, on.context));
  set_arguments(kernel, values, 1);
  const Event before = on.enqueue(kernel, {{1}}), held = on.enqueue(kernel, {{1}}, {gate}),
              naming = on.enqueue(kernel, {{1}}, {held}), behind = on.enqueue(kernel, {{1}}, {before});
  CHECK_CL(clWaitForEvents(1, before.address()));
  EXPECT_EQ(status_of(behind), CL_QUEUED);
  CHECK_CL(clSetUserEventStatus(gate, -1));
  cl_uint stale = 0;
  EXPECT_NE(clEnqueueReadBuffer(on.queue, values, CL_TRUE, 0, 4, &stale, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_LT(status_of(held), 0);
  EXPECT_LT(status_of(naming), 0);
  EXPECT_LT(status_of(behind), 0);
  EXPECT_EQ(on.read<cl_uint>(values)[0], 1U);
}

TEST_F(Order, CommandsEndWithNobodyWaiting) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "linger");
  set_arguments(kernel, 20);
  for (const auto idle : {0ms, 300ms}) {
    std::this_thread::sleep_for(idle);
    std::promise<cl_int> called;
    const Event event = on.enqueue(kernel, {{1}});
    const auto callback = [](cl_event, cl_int status, void *promise) {
      static_cast<std::promise<cl_int> *>(promise)->set_value(status);
    };
    CHECK_CL(clSetEventCallback(event, CL_COMPLETE, callback, &called));
    EXPECT_EQ(called.get_future().get(), CL_COMPLETE);
  }
}

/// Keeps the making of hot code out of the process's time.
constexpr const char *never_hot = "-cl-opt-disable";

TEST_F(Order, ProfilesComeFromTheDeviceAndALongWaitSleeps) {
  const Session on = session(CL_QUEUE_PROFILING_ENABLE);
  const Kernel kernel = common_kernel(on, "linger", never_hot);
  on.run(kernel, {{1}}, 0);
  const Event first = on.enqueue(kernel, {{1}});
  set_arguments(kernel, 500);
  const Event second = on.enqueue(kernel, {{1}});
  const std::clock_t before = std::clock();
  on.finish();
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 5);
  const std::vector times{time_of(first, CL_PROFILING_COMMAND_QUEUED), time_of(first, CL_PROFILING_COMMAND_SUBMIT),
                          time_of(first, CL_PROFILING_COMMAND_START),  time_of(first, CL_PROFILING_COMMAND_END),
                          time_of(second, CL_PROFILING_COMMAND_START), time_of(second, CL_PROFILING_COMMAND_END)};
  EXPECT_TRUE(std::ranges::is_sorted(times));
  EXPECT_GT(times[5] - times[4], 490'000'000U);
}

TEST_F(Order, WaitingForManyShortKernelsSleepsToo) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "linger", never_hot);
  on.run(kernel, {{1}}, 3);
  std::vector<Event> events(150);
  for (Event &event : events) event = on.enqueue(kernel, {{1}});
  const std::clock_t before = std::clock();
  for (const Event &event : events) CHECK_CL(clWaitForEvents(1, event.address()));
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 4);
}

TEST_F(Order, TheChildOfAForkGetsErrorsAndDoesNotHang) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "linger");
  on.run(kernel, {{1}}, 0);
  GTEST_FLAG_SET(death_test_style, "fast");
  EXPECT_EXIT(_exit(info<cl_bool>(clGetDeviceInfo, on.device, CL_DEVICE_AVAILABLE) || clEnqueueBarrier(on.queue) ||
                    !clFinish(on.queue)),
              testing::ExitedWithCode(0), "");
  on.run(kernel, {{1}}, 0);
}

TEST_F(Order, TransfersOverlapWithKernels) {
  const Session on = session(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Kernel kernel = common_kernel(on, "linger");
  std::vector<char> bytes(3 << 20, 5);
  const Memory buffer = on.buffer(bytes);
  const auto transfer = [&] {
    for (const size_t size : {size_t{100}, size_t{500'000}, bytes.size()}) {
      CHECK_CL(clEnqueueWriteBuffer(on.queue, buffer, CL_TRUE, 0, size, bytes.data(), 0, nullptr, nullptr));
      CHECK_CL(clEnqueueReadBuffer(on.queue, buffer, CL_TRUE, 0, size, bytes.data(), 0, nullptr, nullptr));
    }
  };
  transfer();
  // A loaded machine may be slow once, but transfers that wait for the kernel lose every time.
  bool overlapped = false;
  for (int milliseconds = 200; !overlapped && milliseconds < 10'000; milliseconds *= 3) {
    on.run(kernel, {{1}}, 0);
    set_arguments(kernel, milliseconds);
    const Event running = on.enqueue(kernel, {{1}});
    transfer();
    std::this_thread::sleep_for(20ms);
    overlapped = status_of(running) != CL_COMPLETE;
    on.finish();
  }
  EXPECT_TRUE(overlapped);
}

std::string reported;

[[noreturn]] void fault_and_carry_on() {
  {
    const std::deque<Session> sessions = shared_sessions(0, [](const char *message, const void *, size_t, void *) {
      static std::once_flag first;
      std::call_once(first, [&] { reported = message; });
    });
    const Session &cpu = sessions[0], &gpu = sessions[1];
    const Program program = gpu.program(common_kernels);
    CHECK_CL(clBuildProgram(program, 1, &gpu.device, "-cl-std=CL3.0", nullptr, nullptr));
    const Kernel innocent(create(clCreateKernel, program, "linger")),
        guilty(create(clCreateKernel, program, "go_astray"));
    const Kernel on_cpu = cpu.kernel(common_kernels, "mix_in", "-cl-std=CL3.0");
    const Memory used = cpu.zeros<cl_uint>(4), untouched = cpu.zeros<cl_uint>(4);
    gpu.run(innocent, {{1}}, 0);
    set_arguments(innocent, 300);
    set_arguments(guilty, used);
    for (cl_kernel kernel : {innocent.get(), guilty.get(), innocent.get()}) CHECK_CL(launch_unobserved(gpu, kernel, 1));
    EXPECT_EQ(clFinish(gpu.queue), CL_OUT_OF_RESOURCES);
    EXPECT_NE(reported.find("kernel 'go_astray' faulted"), std::string::npos) << reported;
    EXPECT_FALSE(info<cl_bool>(clGetDeviceInfo, gpu.device, CL_DEVICE_AVAILABLE));
    EXPECT_EQ(context_error(gpu.device), CL_DEVICE_NOT_AVAILABLE);
    cl_uint lost[4] = {};
    EXPECT_NE(clEnqueueReadBuffer(gpu.queue, used, CL_TRUE, 0, 4, lost, 0, nullptr, nullptr), CL_SUCCESS);
    EXPECT_EQ(clEnqueueReadBuffer(cpu.queue, used, CL_TRUE, 0, 16, lost, 0, nullptr, nullptr), CL_OUT_OF_RESOURCES);
    EXPECT_NE(clEnqueueWriteBuffer(gpu.queue, untouched, CL_TRUE, 0, 16, lost, 0, nullptr, nullptr), CL_SUCCESS);
    cpu.run(on_cpu, {{4}}, used, 1);
    cpu.run(on_cpu, {{4}}, untouched, 6);
    EXPECT_EQ(cpu.read<cl_uint>(untouched), std::vector(4, 6U));
  }
  std::exit(testing::Test::HasFailure());
}

TEST_F(Order, AFaultNamesItsKernelAndLeavesTheCpuWorking) {
  EXPECT_EXIT(fault_and_carry_on(), testing::ExitedWithCode(0), "kernel 'go_astray' faulted.*runnel check");
}

} // namespace
} // namespace runnel::test
