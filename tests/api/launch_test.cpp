#include "fixture.h"

#include <CL/cl_ext.h>

#include <cfloat>
#include <random>

namespace runnel::test {
namespace {

using Sizes = std::vector<size_t>;

size_t product(const Sizes &sizes) { return std::accumulate(sizes.begin(), sizes.end(), size_t{1}, std::multiplies()); }

struct Launches : ApiTest {
  cl_int launch_error(cl_kernel of, const Sizes &global, const Sizes &local, const size_t *offset = nullptr) const {
    return clEnqueueNDRangeKernel(queue, of, global.size(), offset, global.data(),
                                  local.empty() ? nullptr : local.data(), 0, nullptr, nullptr);
  }
  /// Whether the kernel, which counts visits by linear id, gets each work-item once.
  bool covers(cl_kernel counter, const Range &range) const {
    const size_t items = product(range.global);
    const Memory visits = zeros<int>(items + 1);
    run(counter, range, visits);
    std::vector<int> expected(items, 1);
    expected.push_back(0);
    return read<int>(visits) == expected;
  }
};

using Stress = ApiTest;

constexpr const char *counter_source = "kernel void count(global int *visits) { visits[get_global_linear_id()] += 1; }";

TEST_F(Launches, EveryWorkItemRunsOnceWhateverTheShape) {
  const Kernel counter = kernel(counter_source, "count", "-cl-std=CL3.0");
  std::minstd_rand random(3); // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 150; ++round) {
    Range range;
    for (size_t d = 0, dimensions = random() % 3 + 1; d < dimensions; ++d) {
      range.global.push_back(random() % (dimensions == 1 ? 20000 : 40) + 1);
      if (round % 3) range.local.push_back(random() % 20 + 1);
      if (round % 2) range.offset.push_back(random() % 100);
    }
    ASSERT_TRUE(covers(counter, range)) << "round " << round;
  }
}

TEST_F(Launches, SuggestedLocalSizeIsWhatAKernelSees) {
  const Kernel sizes = kernel(
      "kernel void sizes(global ulong *out) {"
      "  if (get_global_id(0) + get_global_id(1) == 0) out[0] = get_local_size(0), out[1] = get_local_size(1); }",
      "sizes");
  const auto suggest = reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(runnel_platform(), "clGetKernelSuggestedLocalWorkSizeKHR"));
  const Memory out = zeros<size_t>(2);
  for (const Sizes &global : {Sizes{1, 1}, Sizes{10007, 3}, Sizes{4, 5000}, Sizes{1920, 108}}) {
    run(sizes, {global}, out);
    Sizes suggestion(2);
    CHECK_CL(suggest(queue, sizes, 2, nullptr, global.data(), suggestion.data()));
    EXPECT_EQ(read<size_t>(out), suggestion);
    EXPECT_EQ(global[0] % suggestion[0] + global[1] % suggestion[1], 0U);
  }
}

TEST_F(Launches, RangesAreChecked) {
  const Kernel increment = kernel(increment_source, "increment");
  const Memory cell = zeros<int>(1);
  const auto limit = info<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const size_t last = SIZE_MAX;
  set_arguments(increment, cell);
  EXPECT_EQ(launch_error(increment, {1, 1, 1, 1}, {}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(launch_error(increment, {10}, {3}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch_error(increment, {10}, {0}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch_error(increment, {limit, 2}, {limit, 2}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch_error(increment, {limit + 1}, {limit + 1}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(launch_error(increment, {SIZE_MAX, 2}, {}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(launch_error(increment, {2}, {}, &last), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(launch_error(increment, {5, 0}, {}), CL_SUCCESS);
  EXPECT_EQ(read<int>(cell)[0], 0);
}

TEST_F(Launches, IdsBeyond32BitsSurviveAfterSmallLaunches) {
  const Kernel ids = kernel("kernel void ids(global ulong *out) { out[get_local_id(0)] = get_global_id(0); }", "ids");
  const Memory out = zeros<size_t>(2);
  for (const size_t offset : {size_t{0}, size_t{7}, (size_t{1} << 32) - 1}) {
    run(ids, {{2}, {2}, {offset}}, out);
    EXPECT_EQ(read<size_t>(out), (Sizes{offset, offset + 1}));
  }
}

TEST_F(Launches, ArgumentsAreCapturedAtTheEnqueue) {
  const Kernel append = kernel("kernel void append(global int *n, int digit) { *n = *n * 10 + digit; }", "append");
  const Memory number = zeros<int>(1);
  const Event gate = user_event();
  for (int digit = 1; digit <= 5; ++digit) {
    set_arguments(append, number, digit);
    enqueue(append, {{1}}, {gate});
  }
  CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read<int>(number)[0], 12345);
}

TEST_F(Launches, LargestGroupUsesAllLocalMemoryInSeparateArguments) {
  const Kernel mirror = kernel(R"(kernel void mirror(global int *out, local char *odd, local int *a, int length) {
                                    int l = get_local_id(0), n = get_local_size(0);
                                    if (l < 3) odd[l] = 1;
                                    a[length - 1 - l] = get_global_id(0);
                                    barrier(CLK_LOCAL_MEM_FENCE);
                                    out[get_global_id(0)] = a[length - n + l] + odd[l % 3]; })",
                               "mirror");
  const auto group = info<size_t>(clGetKernelWorkGroupInfo, mirror, device, CL_KERNEL_WORK_GROUP_SIZE);
  const auto bytes = info<size_t>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE) - 4;
  const Memory out = zeros<int>(group * 8);
  run(mirror, {{group * 8}, {group}}, out, Local{3}, Local{bytes}, static_cast<int>(bytes / 4));
  std::vector<int> expected(group * 8);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = i / group * group + group - i % group;
  EXPECT_EQ(read<int>(out), expected);
}

TEST_F(Launches, DenormalsAreFlushedOnlyOnRequest) {
  const char *source = "kernel void halve(global float *a) { a[get_global_id(0)] *= 0.5f; }";
  for (const bool flush : {false, true, false}) {
    const Memory values = buffer(std::vector<float>(4096, FLT_MIN));
    run(kernel(source, "halve", flush ? "-cl-denorms-are-zero" : ""), {{4096}}, values);
    EXPECT_EQ(read<float>(values), std::vector<float>(4096, flush ? 0 : FLT_MIN / 2));
  }
}

TEST_F(Launches, SubGroupQueriesAgreeWithTheKernel) {
  const Kernel report = kernel(
      "kernel void report(global ulong *out) { out[0] = get_max_sub_group_size(); out[1] = get_num_sub_groups(); }",
      "report", "-cl-std=CL3.0");
  const Memory out = zeros<size_t>(2);
  const auto ask = [&](cl_kernel_sub_group_info name, size_t input) {
    size_t answer = 0;
    CHECK_CL(clGetKernelSubGroupInfo(report, device, name, sizeof input, &input, sizeof answer, &answer, nullptr));
    return answer;
  };
  for (const size_t local : {size_t{3}, size_t{100}, ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 5)}) {
    run(report, {{local}, {local}}, out);
    EXPECT_EQ(read<size_t>(out), (Sizes{ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local),
                                        ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local)}));
  }
  EXPECT_EQ(read<size_t>(out)[1], 5U);
}

TEST_F(Launches, NativeKernelGetsACopyOfItsArgumentsWithBuffersResolved) {
  struct Arguments {
    int amount;
    int *target;
  } arguments{4, nullptr};
  const auto add = [](void *block) {
    *static_cast<Arguments *>(block)->target += static_cast<Arguments *>(block)->amount;
  };
  const Memory cell = buffer<int>({10});
  const Event gate = user_event();
  const void *slot = static_cast<void *>(&arguments.target), *outside = &arguments + 1;
  EXPECT_EQ(
      clEnqueueNativeKernel(queue, add, &arguments, sizeof arguments, 1, cell.address(), &outside, 0, nullptr, nullptr),
      CL_INVALID_VALUE);
  CHECK_CL(clEnqueueNativeKernel(queue, add, &arguments, sizeof arguments, 1, cell.address(), &slot, 1, gate.address(),
                                 nullptr));
  arguments.amount = 0;
  CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read<int>(cell)[0], 14);
}

template <class Work> void on_eight_threads(const Work &work) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int id = 0; id < 8; ++id) threads.emplace_back([&work, id] { EXPECT_NO_THROW(work(id)); });
}

TEST_F(Stress, EightThreadsBuildLaunchAndRelease) {
  on_eight_threads([&](int id) {
    for (int round = 0; round < 3; ++round) {
      const Session own;
      const int step = round ? id + 1 : 100; // All race for the same cache entry first.
      const Kernel add = own.kernel("kernel void add(global int *a) { a[get_global_id(0)] += STEP; }", "add",
                                    "-DSTEP=" + std::to_string(step));
      const size_t items = 64 << (round * 5);
      const Memory sums = own.zeros<int>(items);
      set_arguments(add, sums);
      for (int i = 0; i < 50; ++i) own.enqueue(add, {{items}, {64}});
      EXPECT_EQ(own.read<int>(sums), std::vector<int>(items, 50 * step));
    }
  });
}

TEST_F(Stress, EightThreadsShareOneQueueAndOneProgram) {
  const Program shared = build(increment_source);
  const Memory sums = zeros<int>(1 << 15);
  on_eight_threads([&](int id) {
    const Kernel increment(create(clCreateKernel, shared, "increment"));
    set_arguments(increment, sums);
    for (int i = 0; i < 200; ++i) {
      const Event event = enqueue(increment, {{i % 2 ? 1U << 15 : 64U}, {64}});
      if (i % 16 == id) CHECK_CL(clWaitForEvents(1, event.address()));
      if (i % 64 == id) finish();
    }
  });
  std::vector<int> expected(1 << 15, 800);
  std::fill_n(expected.begin(), 64, 1600);
  EXPECT_EQ(read<int>(sums), expected);
}

TEST_F(Stress, RandomGraphOverSeveralQueuesKeepsItsOrder) {
  constexpr size_t lanes = 100, items = 1 << 14;
  const Kernel step = kernel(
      "kernel void step_(global uint *a, uint n) { size_t i = get_global_id(0); a[i] = a[i] * 3 + n; }", "step_");
  const Queue queues[] = {new_queue(), new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                          new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  const Event gate = user_event(); // Releases more commands at once than the pool has slots.
  std::vector<Memory> values(lanes);
  std::vector<Event> newest(lanes);
  std::vector<cl_uint> expected(lanes);
  std::minstd_rand random(5); // NOLINT(bugprone-random-generator-seed)
  for (cl_uint n = 0; n < 1500; ++n) {
    const size_t lane = n < lanes ? n : random() % lanes;
    if (n < lanes) values[lane] = zeros<cl_uint>(items);
    if (n == 500) CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    const Event previous = std::move(newest[lane]);
    set_arguments(step, values[lane], n);
    CHECK_CL(clEnqueueNDRangeKernel(queues[random() % 3], step, 1, nullptr, &items, nullptr, 1,
                                    (previous ? previous : gate).address(), newest[lane].out()));
    expected[lane] = expected[lane] * 3 + n;
  }
  for (const Queue &each : queues) CHECK_CL(clFinish(each));
  for (size_t lane = 0; lane < lanes; ++lane)
    ASSERT_EQ(read<cl_uint>(values[lane]), std::vector(items, expected[lane]));
}

TEST_F(Stress, NoWakeUpIsLostAsWorkersFallAsleep) {
  const Memory memory = zeros<char>(1 << 19);
  std::minstd_rand random(9); // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 400; ++round) {
    Event event;
    CHECK_CL(clEnqueueFillBuffer(queue, memory, &round, 4, 0, 1 << 19, 0, nullptr, event.out()));
    if (round % 2) finish();
    await([&] { return status_of(event) == CL_COMPLETE; });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 900));
  }
  EXPECT_EQ(read<int>(memory), std::vector<int>(1 << 17, 399));
}

} // namespace
} // namespace runnel::test
