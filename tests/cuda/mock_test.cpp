// What only the mock driver can show: which calls are made, and machines of other kinds.
#include "capabilities.h"
#include "common/extensions.h"
#include "common/scratch.h"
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

[[noreturn]] void exit_as_second_slurm_task(const char *binding) {
  for (const char *variable : {"SLURM_PROCID", "SLURM_LOCALID"}) setenv(variable, "1", 1);
  for (const char *variable : {"SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE"}) setenv(variable, "2", 1);
  setenv("SLURM_NODEID", "0", 1);
  exit_with_device_count("SLURM_TRES_BIND", binding);
}

TEST(Discovery, ASlurmTaskKeepsTheGpusThatItIsBoundTo) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_as_second_slurm_task("gres/gpu:per_task:2"), testing::ExitedWithCode(3), "");
  EXPECT_EXIT(exit_as_second_slurm_task("gres/gpu:none"), testing::ExitedWithCode(2), "");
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

TEST_F(Mock, EveryReportedCapabilityHasACheckThatTheCpuPasses) {
  EXPECT_EQ(failing_capabilities(Session(0, cpu_device())), std::vector<std::string>{});
  EXPECT_GT(failing_capabilities(session()).size(), 30U); // The mock runs no kernel.
}

TEST_F(Mock, ACommandBufferBecomesAGraph) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  const Memory values = on.zeros<cl_uint>(10);
  on.run(kernel, {{10}}, values, 0U);
  const CommandBuffer commands(on);
  for (const cl_uint term : {1, 2}) set_arguments(kernel, values, term), commands.launch(kernel, 10);
  CHECK_CL(commands.finalise());
  const size_t before = mock_counts.graphs;
  cl_uint expected = 0;
  for (int run = 0; run < 40; ++run, expected = expected * 9 + 5) {
    mock_trouble.refuses_graphs = run >= 30;
    CHECK_CL(commands.enqueue());
  }
  EXPECT_EQ(on.read<cl_uint>(values), std::vector(10, expected));
  EXPECT_GT(mock_counts.graphs, before);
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

TEST_F(Mock, AFailedTransferLosesNothing) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  for (const size_t count : {100, 1'000'000}) {
    const Memory values = on.buffer(std::vector<cl_uint>(count, 1));
    const std::vector<cl_uint> others(count, 9);
    const auto map = [&](cl_int *status) {
      return static_cast<cl_uint *>(
          clEnqueueMapBuffer(on.queue, values, CL_TRUE, CL_MAP_WRITE, 0, 4 * count, 0, nullptr, nullptr, status));
    };
    cl_int status = CL_SUCCESS;
    if (const ScopedVariable refusal("MOCK_CUDA_REFUSES_COPIES", "1"); true)
      status = clEnqueueWriteBuffer(on.queue, values, CL_TRUE, 0, 4 * count, others.data(), 0, nullptr, nullptr);
    EXPECT_EQ(status, CL_OUT_OF_RESOURCES);
    on.run(kernel, {{count}}, values, 1);
    if (const ScopedVariable refusal("MOCK_CUDA_REFUSES_COPIES", "1"); true) EXPECT_EQ(map(&status), nullptr);
    cl_uint *mapped = map(&status);
    ASSERT_EQ(status, CL_SUCCESS);
    EXPECT_EQ(mapped[count - 1], 4U);
    std::fill_n(mapped, count, 5);
    if (const ScopedVariable refusal("MOCK_CUDA_REFUSES_COPIES", "1"); true) {
      CHECK_CL(clEnqueueUnmapMemObject(on.queue, values, mapped, 0, nullptr, nullptr));
      EXPECT_EQ(clFinish(on.queue), CL_OUT_OF_RESOURCES);
    }
    on.run(kernel, {{count}}, values, 1);
    EXPECT_TRUE(on.read<cl_uint>(values) == std::vector(count, 16U));
  }
}

TEST_F(Mock, AnotherQueueWaitsForBytesThatAreStillOnTheirWay) {
  const Session on = session();
  const Queue other(create(clCreateCommandQueue, on.context, on.device, 0));
  const Kernel kernel = common_kernel(on, "mix_in");
  on.run(kernel, {{1}}, on.zeros<cl_uint>(2), 1);
  const Memory values = on.buffer(std::vector<cl_uint>{1, 2});
  const ScopedVariable slow("MOCK_CUDA_COPY_MILLISECONDS", "100");
  set_arguments(kernel, values, 1);
  on.enqueue(kernel, {{1}});
  const cl_uint seven = 7;
  CHECK_CL(clEnqueueFillBuffer(other, values, &seven, 4, 4, 4, 0, nullptr, nullptr));
  CHECK_CL(clFinish(other));
  EXPECT_EQ(on.read<cl_uint>(values), (std::vector<cl_uint>{4, 7}));
}

TEST_F(Mock, ARepeatedMapForReadingMovesNothingAndALateOneDoesNotOutdateAKernel) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  const Memory value = on.zeros<cl_uint>(1);
  const auto look = [&](cl_bool blocking) {
    void *mapped = create(clEnqueueMapBuffer, on.queue, value, blocking, CL_MAP_READ, 0, 4, 0, nullptr, nullptr);
    const cl_uint seen = blocking ? *static_cast<cl_uint *>(mapped) : 0;
    CHECK_CL(clEnqueueUnmapMemObject(on.queue, value, mapped, 0, nullptr, nullptr));
    return seen;
  };
  on.run(kernel, {{1}}, value, 1);
  const ScopedVariable slow("MOCK_CUDA_COPY_MILLISECONDS", "50");
  look(CL_FALSE);
  on.run(kernel, {{1}}, value, 1);
  EXPECT_EQ(look(CL_TRUE), 4U);
  const size_t moved = mock_counts.bytes_down + mock_counts.bytes_up;
  EXPECT_EQ(look(CL_TRUE), 4U);
  on.finish();
  EXPECT_EQ(mock_counts.bytes_down + mock_counts.bytes_up, moved);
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

TEST_F(Mock, ATrialKeepsTheFasterBlocks) {
  const Session on = session();
  const Memory values = on.zeros<cl_uint>(1 << 15);
  for (const bool large_is_faster : {true, false}) {
    mock_trouble.small_block_milliseconds = large_is_faster ? 20 : 0;
    mock_trouble.large_block_milliseconds = large_is_faster ? 0 : 20;
    const Kernel kernel = on.kernel("kernel void sized(global uint *p) { p[get_global_id(0)] = FASTER; }", "sized",
                                    large_is_faster ? "-DFASTER=1" : "-DFASTER=0");
    const auto runs_in_large_blocks = [&] {
      const size_t before = mock_counts.grids_of_large_blocks;
      on.run(kernel, {{1 << 15}}, values);
      return mock_counts.grids_of_large_blocks != before;
    };
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!runs_in_large_blocks()) ASSERT_LT(std::chrono::steady_clock::now(), deadline);
    for (int turn = 0; turn < 48; ++turn) runs_in_large_blocks();
    for (int launch = 0; launch < 4; ++launch) EXPECT_EQ(runs_in_large_blocks(), large_is_faster);
  }
}

TEST_F(Mock, ASmallLaunchOfSearchesGetsATrialInThinWarps) {
  const Session on = session();
  const Memory values = on.zeros<cl_uint>(256);
  mock_trouble.small_block_milliseconds = 20;
  const Kernel kernel = on.kernel(R"(kernel void sized(global uint *p) {
    uint at = get_global_id(0);
    while (p[at]) at = p[at];
    p[get_global_id(0)] = at;
  })",
                                  "sized");
  const auto runs_in_thin_warps = [&] {
    const size_t before = mock_counts.grids_of_thin_warps;
    on.run(kernel, {{256}}, values);
    return mock_counts.grids_of_thin_warps != before;
  };
  EXPECT_FALSE(runs_in_thin_warps());
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!runs_in_thin_warps()) ASSERT_LT(std::chrono::steady_clock::now(), deadline);
}

TEST_F(Mock, WorkItemsThatMayWaitForEachOtherGetNoThinWarps) {
  const Session on = session();
  const Memory values = on.zeros<cl_uint>(256);
  mock_trouble.small_block_milliseconds = 20;
  const Kernel kernel = on.kernel(R"(kernel void sized(volatile global uint *p) {
    atomic_inc(p);
    while (*p < get_global_size(0)) {}
  })",
                                  "sized");
  const size_t before = mock_counts.grids_of_thin_warps, modules = mock_counts.modules;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  // Thin warps would be the first attempt, after the first code and the hot.
  while (mock_counts.modules < modules + 3) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline);
    on.run(kernel, {{256}}, values);
    on.finish();
  }
  for (int turn = 0; turn < 8; ++turn) on.run(kernel, {{256}}, values);
  on.finish();
  EXPECT_EQ(mock_counts.grids_of_thin_warps, before);
}

[[noreturn]] void exit_after_a_launch_with_eager_loading() {
  setenv("MOCK_CUDA_LOADING_MODE", "1", 1);
  const Session on(0, gpus().front());
  on.run(on.kernel(common_kernels, "mix_in", "-cl-std=CL3.0"), {{1}}, on.zeros<cl_uint>(1), 1);
  std::exit(mock_counts.modules == 0 || mock_counts.libraries != 0);
}

TEST_F(Mock, NoLibraryIsLoadedWhereItWouldEnterTheHostsContexts) {
  EXPECT_EXIT(exit_after_a_launch_with_eager_loading(), testing::ExitedWithCode(0), "");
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
