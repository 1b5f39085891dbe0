// What only the mock driver can show: which calls are made, and machines of other kinds.
#include "kernels.h"
#include "mock_driver.h"

namespace runnel::test {
namespace {

using Mock = OnGpu;

/// Devices are found once in a process, so each of these needs its own.
[[noreturn]] void exit_with_device_count(const char *variable, const char *value) {
  setenv("RUNNEL_LOG", "1", 1);
  setenv(variable, value, 1);
  std::exit(all_devices().size());
}

TEST(Discovery, ShowsTheCpuAloneAndSaysWhy) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  using testing::ExitedWithCode;
  EXPECT_EXIT(exit_with_device_count("MOCK_CUDA_VERSION", "11080"), ExitedWithCode(1), "no GPU: .*too old.*11.8");
  EXPECT_EXIT(exit_with_device_count("MOCK_CUDA_DEVICES", "0"), ExitedWithCode(1), "no GPU: .*shows none");
  EXPECT_EXIT(exit_with_device_count("MOCK_CUDA_CAPABILITY", "6"), ExitedWithCode(1), "Mock GPU 1 is too old");
  EXPECT_EXIT(exit_with_device_count("MOCK_CUDA_DEVICES", "3"), ExitedWithCode(4), "");
  EXPECT_EXIT(exit_with_device_count("RUNNEL_DEVICES", "cpu"), ExitedWithCode(1), "");
  EXPECT_EXIT(exit_with_device_count("RUNNEL_DEVICES", "gpu"), ExitedWithCode(2), "");
}

[[noreturn]] void exit_with_cuda_work() {
  const Session cpu;
  cpu.run(cpu.kernel(common_kernels, "mix_in", "-cl-std=CL3.0"), {{1}}, cpu.zeros<cl_uint>(1), 1);
  const size_t starts = mock_counts.starts;
  std::exit(starts + (gpus().size() != 2) + mock_counts.contexts);
}

TEST(Discovery, ACpuProgramNeverStartsCudaAndListingMakesNoContext) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_cuda_work(), testing::ExitedWithCode(0), "");
}

TEST_F(Mock, OnlyStaleBytesMove) {
  const std::deque<Session> sessions = shared_sessions();
  const Session &cpu = sessions[0], &gpu = sessions[1], &other = sessions[2];
  const Kernel kernel = common_kernel(cpu, "mix_in");
  const auto moved = [up = size_t{mock_counts.bytes_up}, down = size_t{mock_counts.bytes_down}] {
    return std::pair<int, int>(mock_counts.bytes_up - up, mock_counts.bytes_down - down);
  };
  gpu.run(kernel, {{1000}}, Memory(create(clCreateBuffer, cpu.context, 0, 4000, nullptr)), 1);
  EXPECT_EQ(moved(), std::pair(0, 0));
  const Memory values = cpu.zeros<cl_uint>(1000);
  gpu.read<cl_uint>(values);
  EXPECT_EQ(moved(), std::pair(0, 0));
  for (int i = 0; i < 3; ++i) gpu.run(kernel, {{1000}}, values, 1);
  EXPECT_EQ(moved(), std::pair(4000, 0));
  void *mapped = create(clEnqueueMapBuffer, gpu.queue, values, CL_TRUE, CL_MAP_WRITE, 40, 100, 0, nullptr, nullptr);
  CHECK_CL(clEnqueueUnmapMemObject(gpu.queue, values, mapped, 0, nullptr, nullptr));
  gpu.run(kernel, {{1000}}, values, 1);
  EXPECT_EQ(moved(), std::pair(4100, 100));
  other.run(kernel, {{1000}}, values, 1);
  EXPECT_EQ(moved(), std::pair(8100, 4100));
}

TEST_F(Mock, ALongRunOfEqualLaunchesGoesInGraphs) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "linger");
  on.run(kernel, {{1}}, 1);
  const size_t before = mock_counts.graphs;
  for (int launch = 0; launch < 600; ++launch) CHECK_CL(clEnqueueTask(on.queue, kernel, 0, nullptr, nullptr));
  on.finish();
  EXPECT_GT(mock_counts.graphs, before);
}

TEST_F(Mock, LaunchesThatNobodyObservesRecordFewEventsAndCompileFewTimes) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  const Memory values = on.zeros<cl_uint>(1024);
  const size_t records = mock_counts.records, modules = mock_counts.modules;
  for (size_t group = 1; group <= 1024; ++group) {
    set_arguments(kernel, values, static_cast<cl_uint>(group));
    CHECK_CL(clEnqueueNDRangeKernel(on.queue, kernel, 1, nullptr, &group, &group, 0, nullptr, nullptr));
  }
  on.finish();
  EXPECT_LT(mock_counts.records - records, 10U);
  EXPECT_LT(mock_counts.modules - modules, 7U);
}

} // namespace
} // namespace runnel::test
