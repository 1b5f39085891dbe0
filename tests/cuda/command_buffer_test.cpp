// Command buffers and unified memory, on the CPU and on each GPU.
#include "common/extensions.h"
#include "kernels.h"

namespace runnel::test {
namespace {

using Words = std::vector<cl_uint>;
constexpr size_t items = 1000;

void on_each_device(cl_command_queue_properties properties, const auto &test) {
  for (cl_device_id device : all_devices()) {
    const Session on(properties, device);
    SCOPED_TRACE(info_text(clGetDeviceInfo, device, CL_DEVICE_NAME));
    test(on, on.kernel(common_kernels, "mix_in", "-cl-std=CL3.0"));
  }
}

TEST(CommandBuffers, RunInOrderOnAnyQueueWithTheArgumentsOfTheirRecording) {
  for (const cl_command_queue_properties properties :
       {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE})
    on_each_device(properties, [&](const Session &on, const Kernel &kernel) {
      const Memory values = on.zeros<cl_uint>(items), copy = on.zeros<cl_uint>(items);
      const CommandBuffer commands(on);
      for (const cl_uint term : {1, 2, 3}) set_arguments(kernel, values, term), commands.launch(kernel, items);
      commands.copy(values, copy, items * sizeof(cl_uint));
      EXPECT_EQ(commands.enqueue(), CL_INVALID_OPERATION);
      CHECK_CL(commands.finalise());
      cl_uint expected = 0;
      for (int run = 0; run < 6; ++run) {
        Event done;
        CHECK_CL(commands.enqueue({}, done.out()));
        CHECK_CL(clWaitForEvents(1, done.address()));
        for (const cl_uint term : {1, 2, 3}) expected = expected * 3 + term;
        EXPECT_EQ(on.read<cl_uint>(copy), Words(items, expected));
        EXPECT_EQ(info<cl_command_type>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE), CL_COMMAND_COMMAND_BUFFER_KHR);
        if (properties != CL_QUEUE_PROFILING_ENABLE) continue;
        const auto time = [&](cl_profiling_info name) { return info<cl_ulong>(clGetEventProfilingInfo, done, name); };
        EXPECT_LE(time(CL_PROFILING_COMMAND_SUBMIT), time(CL_PROFILING_COMMAND_START));
        EXPECT_LT(time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END));
      }
    });
}

TEST(CommandBuffers, AnUpdateLeavesEnqueuedRunsAloneAndTakesEffectWholeOrNotAtAll) {
  on_each_device(0, [](const Session &on, const Kernel &kernel) {
    const Memory values = on.zeros<cl_uint>(items);
    const CommandBuffer commands(on);
    set_arguments(kernel, values);
    const cl_mutable_command_khr first = commands.launch(kernel, items);
    set_arguments(kernel, values, 0U);
    const cl_mutable_command_khr second = commands.launch(kernel, items);
    CHECK_CL(commands.finalise());
    EXPECT_EQ(commands.enqueue(), CL_INVALID_OPERATION); // The first lacks an argument.

    const Event gate(create(clCreateUserEvent, on.context));
    cl_uint expected = 0;
    for (cl_uint run = 0; run < 12; ++run) {
      CHECK_CL(commands.set_argument(first, 1, run % 2 + 1));
      CHECK_CL(commands.enqueue({gate}));
      expected = (expected * 3 + run % 2 + 1) * 3;
    }
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(on.read<cl_uint>(values), Words(items, expected));

    const size_t fewer = 1;
    const cl_mutable_dispatch_arg_khr wrong{1, 1, &fewer};
    EXPECT_EQ(commands.update({{.command = first, .global = &fewer},
                               {.command = second, .argument_count = 1, .arguments = &wrong}}),
              CL_INVALID_ARG_SIZE);
    CHECK_CL(commands.enqueue());
    EXPECT_EQ(on.read<cl_uint>(values), Words(items, (expected * 3 + 2) * 3));
  });
}

TEST(CommandBuffers, ACancelledRunDoesNothing) {
  on_each_device(0, [](const Session &on, const Kernel &kernel) {
    const Memory values = on.zeros<cl_uint>(items);
    const CommandBuffer commands(on);
    set_arguments(kernel, values, 1U);
    commands.launch(kernel, items), commands.launch(kernel, items);
    CHECK_CL(commands.finalise());
    const Event gate(create(clCreateUserEvent, on.context));
    Event done;
    CHECK_CL(commands.enqueue({gate}, done.out()));
    CHECK_CL(clSetUserEventStatus(gate, -1));
    EXPECT_EQ(clWaitForEvents(1, done.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clFinish(on.queue);
    EXPECT_EQ(on.read<cl_uint>(values), Words(items, 0));
  });
}

void *allocate(const Session &on, cl_uint type, size_t size, cl_uint alignment = 0) {
  if (type == CL_MEM_TYPE_HOST_INTEL)
    return create(EXTENSION(on, clHostMemAllocINTEL), on.context, nullptr, size, alignment);
  return create(type == CL_MEM_TYPE_DEVICE_INTEL ? EXTENSION(on, clDeviceMemAllocINTEL)
                                                 : EXTENSION(on, clSharedMemAllocINTEL),
                on.context, on.device, nullptr, size, alignment);
}

TEST(UnifiedMemory, EachKindStartsAsZerosAndServesKernelsCopiesAndFills) {
  on_each_device(0, [](const Session &on, const Kernel &kernel) {
    for (const cl_uint type : {CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL}) {
      SCOPED_TRACE(type);
      constexpr size_t size = 3 * items * sizeof(cl_uint);
      auto *const block = static_cast<cl_uint *>(allocate(on, type, size, 4096));
      EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 4096, 0U);
      const auto ask = EXTENSION(on, clGetMemAllocInfoINTEL);
      EXPECT_EQ(info<cl_uint>(ask, on.context, block + 5, CL_MEM_ALLOC_TYPE_INTEL), type);
      EXPECT_EQ(info<void *>(ask, on.context, block + 5, CL_MEM_ALLOC_BASE_PTR_INTEL), block);

      const cl_uint five = 5;
      CHECK_CL(EXTENSION(on, clEnqueueMemFillINTEL)(on.queue, block + items, &five, sizeof five, items * sizeof five, 0,
                                                    nullptr, nullptr));
      set_argument(kernel, 1, 2U);
      CHECK_CL(EXTENSION(on, clSetKernelArgMemPointerINTEL)(kernel, 0, block + items));
      on.enqueue(kernel, {{2 * items}});
      Words got(3 * items), expected(items, 0);
      expected.resize(2 * items, 17), expected.resize(3 * items, 2);
      const auto copy = EXTENSION(on, clEnqueueMemcpyINTEL);
      CHECK_CL(copy(on.queue, CL_TRUE, got.data(), block, size, 0, nullptr, nullptr));
      EXPECT_EQ(got, expected);
      if (type != CL_MEM_TYPE_DEVICE_INTEL) EXPECT_EQ(Words(block, block + got.size()), expected);
      EXPECT_EQ(copy(on.queue, CL_TRUE, got.data(), block + 1, size, 0, nullptr, nullptr), CL_INVALID_VALUE);

      Event running = on.enqueue(kernel, {{2 * items}});
      EXPECT_EQ(EXTENSION(on, clMemFreeINTEL)(on.context, block + 1), CL_INVALID_VALUE);
      CHECK_CL(EXTENSION(on, clMemBlockingFreeINTEL)(on.context, block));
      EXPECT_EQ(status_of(running), CL_COMPLETE);
      EXPECT_EQ(info<cl_uint>(ask, on.context, block, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
    }
  });
}

TEST(UnifiedMemory, ServesAsTheHostsSideOfReadsAndWritesInTheirTurn) {
  on_each_device(0, [](const Session &on, const Kernel &kernel) {
    for (const cl_uint type : {CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL}) {
      constexpr size_t size = items * sizeof(cl_uint);
      void *block = allocate(on, type, size);
      const Memory in = on.buffer(Words(items, 4)), out = on.zeros<cl_uint>(items);
      set_argument(kernel, 1, 1U);
      CHECK_CL(EXTENSION(on, clSetKernelArgMemPointerINTEL)(kernel, 0, block));
      CHECK_CL(clEnqueueReadBuffer(on.queue, in, CL_FALSE, 0, size, block, 0, nullptr, nullptr));
      CHECK_CL(launch_unobserved(on, kernel, items));
      CHECK_CL(clEnqueueWriteBuffer(on.queue, out, CL_FALSE, 0, size, block, 0, nullptr, nullptr));
      EXPECT_EQ(on.read<cl_uint>(out), Words(items, 13)) << type;

      // A free does not wait for what cannot reach the block.
      const Event gate(create(clCreateUserEvent, on.context));
      const Words own(items);
      CHECK_CL(clEnqueueWriteBuffer(on.queue, out, CL_FALSE, 0, size, own.data(), 1, gate.address(), nullptr));
      CHECK_CL(EXTENSION(on, clMemBlockingFreeINTEL)(on.context, block));
      CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
      on.finish();
    }
  });
}

TEST(UnifiedMemory, PointersIntoOneBlockMayOverlapAfterOthersDidNot) {
  const Session on;
  const Kernel kernel =
      on.kernel("kernel void k(global int *a, global int *b) { for (int i = 0; i < 8; ++i) *a += *b; }", "k");
  auto *const first = static_cast<int *>(allocate(on, CL_MEM_TYPE_SHARED_INTEL, 4)),
              *const second = static_cast<int *>(allocate(on, CL_MEM_TYPE_SHARED_INTEL, 4));
  for (int *other : {second, first, second}) {
    *first = *second = 1;
    CHECK_CL(EXTENSION(on, clSetKernelArgMemPointerINTEL)(kernel, 0, first));
    CHECK_CL(EXTENSION(on, clSetKernelArgMemPointerINTEL)(kernel, 1, other));
    on.run(kernel, {{1}});
    EXPECT_EQ(*first, other == first ? 256 : 9);
  }
}

using ForeignMemory = OnGpu;

TEST_F(ForeignMemory, TheCpuRefusesAGpusOwn) {
  const std::deque<Session> sessions = shared_sessions();
  const Session &cpu = sessions[0];
  void *block = allocate(sessions[1], CL_MEM_TYPE_DEVICE_INTEL, 4);
  const Kernel kernel = common_kernel(cpu, "mix_in");
  set_argument(kernel, 1, 1U);
  CHECK_CL(EXTENSION(cpu, clSetKernelArgMemPointerINTEL)(kernel, 0, block));
  EXPECT_EQ(launch_unobserved(cpu, kernel, 1), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(EXTENSION(cpu, clEnqueueMemsetINTEL)(cpu.queue, block, 0, 4, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

} // namespace
} // namespace runnel::test
