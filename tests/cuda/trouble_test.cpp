// What happens when CUDA refuses, fails or waits, which only the mock driver does on demand.
#include "common/scratch.h"
#include "kernels.h"
#include "mock_driver.h"

#include <future>

namespace runnel::test {
namespace {

using Trouble = OnGpu;
using namespace std::chrono_literals;

bool all_contexts_end() {
  return eventually([] { return mock_counts.open_contexts == 0; });
}

Memory mapped_and_so_pinned(const Session &on, size_t size) {
  Memory buffer(create(clCreateBuffer, on.context, CL_MEM_ALLOC_HOST_PTR, size, nullptr));
  void *bytes = create(clEnqueueMapBuffer, on.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, size, 0, nullptr, nullptr);
  CHECK_CL(clEnqueueUnmapMemObject(on.queue, buffer, bytes, 0, nullptr, nullptr));
  on.finish();
  return buffer;
}

TEST_F(Trouble, CodeThatTheAssemblerRefusesStepsDown) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  const Memory values = on.zeros<cl_uint>(64);
  mock_trouble.refused_modules = 1;
  on.run(kernel, {{64}, {64}}, values, 5U);
  EXPECT_EQ(mock_trouble.refused_modules, 0);
  EXPECT_EQ(on.read<cl_uint>(values), std::vector<cl_uint>(64, 5));
}

TEST_F(Trouble, OnlyCodeThatSpillsHasItsIdsPinned) {
  const auto pinned_modules = [&](int frame_bytes) {
    const Session on = session();
    const size_t before = mock_counts.modules_with_pinned_ids;
    mock_trouble.frame_bytes = frame_bytes;
    on.run(common_kernel(on, "mix_in"), {{64}, {64}}, on.zeros<cl_uint>(64), 5U);
    mock_trouble.frame_bytes = 0;
    return mock_counts.modules_with_pinned_ids - before;
  };
  EXPECT_EQ(pinned_modules(0), 0);
  EXPECT_GT(pinned_modules(8), 0);
}

[[noreturn]] void exit_while_hot_code_is_loaded() {
  // It is older than the driver's handler, as CUDA's is, and so runs after it.
  std::atexit([] { _exit(mock_counts.loads == 0 ? 7 : 1); });
  const Session on(0, gpus().front());
  const Kernel kernel = on.kernel(common_kernels, "mix_in", "-cl-std=CL3.0");
  const Memory values = on.zeros<cl_uint>(1 << 16);
  on.run(kernel, {{1 << 16}, {64}}, values, 5U);
  mock_trouble.load_milliseconds = 500;
  while (mock_counts.loads == 0) on.run(kernel, {{1 << 16}, {64}}, values, 5U);
  std::exit(0);
}

TEST_F(Trouble, ExitWaitsForALoadInTheBackground) {
  EXPECT_EXIT(exit_while_hot_code_is_loaded(), testing::ExitedWithCode(7), "");
}

TEST_F(Trouble, TheLastReleaseLeavesNothingOnTheCard) {
  for (const char *mode : {"0", "3"}) {
    ASSERT_TRUE(all_contexts_end());
    const ScopedVariable compute_mode("MOCK_CUDA_COMPUTE_MODE", mode);
    if (const Session on = session(CL_QUEUE_PROFILING_ENABLE); true) {
      const Memory values = mapped_and_so_pinned(on, 4096);
      on.run(common_kernel(on, "mix_in"), {{1024}}, values, 1);
      EXPECT_EQ(on.read<cl_uint>(values), std::vector(1024, 1U));
      EXPECT_EQ(mock_counts.open_contexts, 1U);
    }
    ASSERT_TRUE(all_contexts_end());
    EXPECT_EQ(mock_counts.pinned_blocks, 0U);
  }
}

TEST_F(Trouble, ACardThatIsTakenIsNotAvailableUntilItIsFree) {
  ASSERT_TRUE(all_contexts_end());
  mock_trouble.is_taken = true;
  EXPECT_EQ(context_error(gpus()[0]), CL_DEVICE_NOT_AVAILABLE);
  EXPECT_FALSE(is_available(gpus()[0]));
  const Context others(create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_GPU, nullptr, nullptr));
  EXPECT_EQ(info_list<cl_device_id>(clGetContextInfo, others, CL_CONTEXT_DEVICES), std::vector{gpus()[1]});
  mock_trouble.is_taken = false;
  EXPECT_TRUE(is_available(gpus()[0]));
  EXPECT_EQ(context_error(gpus()[0]), CL_SUCCESS);
}

[[noreturn]] void lose_one_card() {
  constexpr size_t size = 4 << 20;
  const Session lost(0, gpus()[0]);
  Memory pinned = mapped_and_so_pinned(lost, size);
  const Kernel kernel = lost.kernel(common_kernels, "go_astray", "-cl-std=CL3.0");
  set_arguments(kernel, pinned);
  CHECK_CL(launch_unobserved(lost, kernel, 1));
  EXPECT_EQ(clFinish(lost.queue), CL_OUT_OF_RESOURCES);
  pinned.reset();
  const Session other(0, gpus()[1]);
  const Memory values = mapped_and_so_pinned(other, size);
  other.run(other.kernel(common_kernels, "mix_in", "-cl-std=CL3.0"), {{size / 4}}, values, 5);
  EXPECT_EQ(other.read<cl_uint>(values).back(), 5U);
  std::exit(testing::Test::HasFailure());
}

TEST_F(Trouble, PagesThatALostCardHasPinnedAreNotUsedAgain) {
  EXPECT_EXIT(lose_one_card(), testing::ExitedWithCode(0), "faulted");
}

TEST_F(Trouble, RefusedLaunchesFailWhereverTheyComeInARun) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  const Memory value = on.zeros<cl_uint>(1);
  on.run(kernel, {{1}}, value, 0);
  for (const int accepted : {0, 100, 140, 160}) {
    mock_trouble.is_stalled = true;
    for (int launch = 0; launch < accepted + 200; ++launch) {
      mock_trouble.refuses_launches = launch >= accepted;
      launch_unobserved(on, kernel, 1);
    }
    mock_trouble.is_stalled = false;
    EXPECT_EQ(clFinish(on.queue), CL_OUT_OF_RESOURCES) << accepted;
    mock_trouble.refuses_launches = false;
  }
  on.run(kernel, {{1}}, value, 5);
  EXPECT_EQ(on.read<cl_uint>(value)[0], 5U);
}

TEST_F(Trouble, LaunchesGoSinglyIfTheirGraphIsRefused) {
  const Session on = session();
  const Kernel kernel = common_kernel(on, "mix_in");
  const Memory value = on.zeros<cl_uint>(1);
  on.run(kernel, {{1}}, value, 1);
  cl_uint expected = 1;
  mock_trouble.refuses_graphs = mock_trouble.is_stalled = true;
  for (int launch = 0; launch < 400; ++launch, expected = expected * 3 + 1) CHECK_CL(launch_unobserved(on, kernel, 1));
  mock_trouble.is_stalled = false;
  EXPECT_EQ(on.read<cl_uint>(value)[0], expected);
  mock_trouble.refuses_graphs = false;
}

TEST_F(Trouble, APassingErrorLosesNothing) {
  const Session on = session();
  const Memory value = on.zeros<cl_uint>(1);
  const Kernel kernel = common_kernel(on, "mix_in");
  for (int launch = 0; launch < 2; ++launch) {
    mock_trouble.failing_queries = 1;
    on.run(kernel, {{1}}, value, 1);
    EXPECT_LE(mock_trouble.failing_queries, 0);
  }
  EXPECT_EQ(on.read<cl_uint>(value)[0], 4U);
}

[[noreturn]] void finish_without_answers() {
  const Session on(0, gpus().front());
  const Kernel kernel = on.kernel(common_kernels, "linger", "-cl-std=CL3.0");
  set_arguments(kernel, 0);
  mock_trouble.failing_queries = INT_MAX;
  CHECK_CL(launch_unobserved(on, kernel, 1));
  std::exit(clFinish(on.queue) != CL_OUT_OF_RESOURCES);
}

TEST_F(Trouble, AnErrorThatDoesNotPassEndsTheWait) {
  EXPECT_EXIT(finish_without_answers(), testing::ExitedWithCode(0), "the GPU has failed");
}

TEST_F(Trouble, AFailedWriteKeepsItsBytesWhateverAnotherQueueDoes) {
  constexpr size_t count = 1234;
  const Session on = session();
  const Queue other(create(clCreateCommandQueue, on.context, on.device, 0));
  const Memory values = on.buffer(std::vector<cl_uint>(2 * count, 1));
  const std::vector<cl_uint> nines(count, 9);
  mock_trouble.doomed_copies = 0;
  mock_trouble.doomed_copy_bytes = 4 * count;
  auto failed = std::async(std::launch::async, [&] {
    return clEnqueueWriteBuffer(on.queue, values, CL_TRUE, 0, 4 * count, nines.data(), 0, nullptr, nullptr);
  });
  EXPECT_TRUE(eventually([] { return mock_trouble.doomed_copies > 0; }));
  // It ends beside the failing write, and begins within it.
  EXPECT_EQ(clEnqueueWriteBuffer(other, values, CL_TRUE, 4 * (count - 1), 8, nines.data(), 0, nullptr, nullptr),
            CL_SUCCESS);
  mock_trouble.doomed_copy_bytes = 0;
  EXPECT_EQ(failed.get(), CL_OUT_OF_RESOURCES);
  std::vector<cl_uint> expected(2 * count, 1);
  expected[count - 1] = expected[count] = 9;
  EXPECT_EQ(on.read<cl_uint>(values), expected);
}

TEST_F(Trouble, AFailedReadFailsWhileAnotherThreadFinishesItsQueue) {
  const Session on = session();
  const Memory value = on.zeros<cl_uint>(1);
  on.run(common_kernel(on, "mix_in"), {{1}}, value, 1);
  const ScopedVariable refusal("MOCK_CUDA_REFUSES_COPIES", "1");
  const std::jthread finisher([&](const std::stop_token &stop) {
    while (!stop.stop_requested()) clFinish(on.queue), std::this_thread::yield();
  });
  for (cl_uint read = 0, got = 0; read < 200; ++read)
    ASSERT_NE(clEnqueueReadBuffer(on.queue, value, CL_TRUE, 0, 4, &got, 0, nullptr, nullptr), CL_SUCCESS);
}

TEST_F(Trouble, NoEnqueueOrReleaseWaitsForAnotherQueue) {
  const Session on = session(CL_QUEUE_PROFILING_ENABLE);
  const Kernel kernel = common_kernel(on, "mix_in");
  const std::vector<cl_uint> ones(1024, 1);
  const Memory busy = on.buffer(ones), written = on.buffer(ones), filled = on.buffer(ones),
               blank(create(clCreateBuffer, on.context, 0, 4096, nullptr));
  Memory pinned = mapped_and_so_pinned(on, 4096), large(create(clCreateBuffer, on.context, 0, 32 << 20, nullptr));
  CHECK_CL(clEnqueueFillBuffer(on.queue, large, ones.data(), 4, 0, 4, 0, nullptr, nullptr));
  on.run(kernel, {{1024}}, busy, 1);
  std::this_thread::sleep_for(1s); // The GPU's clock is then due to be read again.

  mock_trouble.is_stalled = true;
  std::vector<Queue> queues;
  const auto new_queue = [&] {
    return queues.emplace_back(create(clCreateCommandQueue, on.context, on.device, CL_QUEUE_PROFILING_ENABLE)).get();
  };
  auto calls = std::async(std::launch::async, [&] {
    for (const Memory *values : {&busy, &filled, &blank}) {
      set_arguments(kernel, *values, 1);
      const size_t items = 1024;
      CHECK_CL(clEnqueueNDRangeKernel(new_queue(), kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    }
    CHECK_CL(clEnqueueWriteBuffer(new_queue(), written, CL_FALSE, 0, 4096, ones.data(), 0, nullptr, nullptr));
    pinned.reset();
    large.reset();
  });
  EXPECT_EQ(calls.wait_for(30s), std::future_status::ready);
  mock_trouble.is_stalled = false;
  calls.get();
  for (const Queue &queue : queues) CHECK_CL(clFinish(queue));
  EXPECT_EQ(on.read<cl_uint>(filled), std::vector(1024, 4U));
  EXPECT_EQ(on.read<cl_uint>(blank), ones);
}

} // namespace
} // namespace runnel::test
