#include "fixture.h"

#include <CL/cl_icd.h>

namespace runnel::test {
namespace {

using Platform = ApiTest;
using Contexts = ApiTest;
using Queues = ApiTest;

struct SubDevices : ApiTest {
  std::vector<Device> partition(const std::vector<cl_device_partition_property> &properties) const {
    cl_uint count = 0;
    CHECK_CL(clCreateSubDevices(device, properties.data(), 0, nullptr, &count));
    std::vector<cl_device_id> handles(count);
    CHECK_CL(clCreateSubDevices(device, properties.data(), count, handles.data(), nullptr));
    return std::vector<Device>(handles.begin(), handles.end());
  }
  cl_int partition_error(const std::vector<cl_device_partition_property> &properties) const {
    return clCreateSubDevices(device, properties.data(), 0, nullptr, nullptr);
  }
  void SetUp() override {
    if (units < 2) GTEST_SKIP() << "one core cannot be partitioned";
  }

  cl_uint units = info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
};

TEST_F(Platform, VersionStringsHaveTheFormThatApplicationsParse) {
  EXPECT_TRUE(info_text(clGetPlatformInfo, runnel_platform(), CL_PLATFORM_VERSION).starts_with("OpenCL 3.1 Runnel"));
  EXPECT_EQ(info_text(clGetDeviceInfo, device, CL_DEVICE_VERSION), "OpenCL 3.1 Runnel");
  EXPECT_EQ(info_text(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_VERSION), "OpenCL C 1.2 Runnel");
  EXPECT_EQ(info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_CPU);
}

TEST_F(Platform, DispatchTableHasNoEmptySlot) {
  const auto *slots = *reinterpret_cast<void *const *const *>(device);
  for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof(void *); ++i) EXPECT_NE(slots[i], nullptr) << "slot " << i;
}

TEST_F(Platform, KernelsSeeEveryCapabilityThatTheDeviceReports) {
  std::string names, source;
  for (const auto &extension : info_list<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION))
    names.append(names.empty() ? "" : " ").append(extension.name);
  EXPECT_EQ(names, info_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
  for (const auto &feature : info_list<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES))
    source.append("#ifndef ").append(feature.name).append("\n#error missing\n#endif\n");
  EXPECT_NO_THROW(
      build(source + "#ifdef __opencl_c_pipes\n#error present\n#endif\nkernel void k() {}", "-cl-std=CL3.0"));
}

TEST_F(Platform, QueriesCheckTheirNameAndTheirRoom) {
  char small[2] = {'x', 'x'};
  size_t size = 0;
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof small, small, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(small[0], 'x');
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0, nullptr, &size), CL_INVALID_VALUE);
  EXPECT_EQ(clGetPlatformInfo(runnel_platform(), 0, 0, nullptr, &size), CL_INVALID_VALUE);
}

TEST_F(Platform, FindsDevicesByType) {
  cl_device_id found = nullptr;
  EXPECT_EQ(clGetDeviceIDs(runnel_platform(), CL_DEVICE_TYPE_DEFAULT, 1, &found, nullptr), CL_SUCCESS);
  EXPECT_EQ(found, device);
  EXPECT_EQ(clGetDeviceIDs(runnel_platform(), CL_DEVICE_TYPE_CUSTOM, 1, &found, nullptr), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(clGetDeviceIDs(runnel_platform(), 0, 1, &found, nullptr), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(clGetDeviceIDs(runnel_platform(), CL_DEVICE_TYPE_ALL, 0, &found, nullptr), CL_INVALID_VALUE);
}

TEST_F(Platform, AbsentFeaturesAnswerAsTheSpecificationSays) {
  EXPECT_FALSE(info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_PIPE_SUPPORT));
  EXPECT_EQ(creation_error(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_OPERATION);
  EXPECT_EQ(clGetPipeInfo(zeros<int>(1), CL_PIPE_PACKET_SIZE, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(Platform, TimersShareOneClockThatAdvances) {
  cl_ulong before = 0, on_device = 0, on_host = 0;
  CHECK_CL(clGetHostTimer(device, &before));
  CHECK_CL(clGetDeviceAndHostTimer(device, &on_device, &on_host));
  EXPECT_GT(before, 0U);
  EXPECT_GE(on_host, before);
  EXPECT_EQ(on_device, on_host);
}

TEST_F(Contexts, HandleOfAnotherKindIsRefused) {
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context.get())), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(queue.get())), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clReleaseKernel(reinterpret_cast<cl_kernel>(device)), CL_INVALID_KERNEL);
}

TEST_F(Contexts, ChecksItsProperties) {
  const auto platform = reinterpret_cast<cl_context_properties>(runnel_platform());
  const std::vector<cl_context_properties> good{CL_CONTEXT_PLATFORM, platform, 0};
  const cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, platform, CL_CONTEXT_PLATFORM, platform, 0};
  const cl_context_properties unknown[] = {CL_CONTEXT_PLATFORM, platform, 0x7777, 1, 0};
  const cl_device_id repeated[] = {device, device};
  const Context made(create(clCreateContext, good.data(), 2, repeated, nullptr, nullptr));
  EXPECT_EQ(info_list<cl_context_properties>(clGetContextInfo, made, CL_CONTEXT_PROPERTIES), good);
  EXPECT_EQ(info<cl_uint>(clGetContextInfo, made, CL_CONTEXT_NUM_DEVICES), 1U);
  EXPECT_EQ(creation_error(clCreateContext, twice, 1, &device, nullptr, nullptr), CL_INVALID_PROPERTY);
  EXPECT_EQ(creation_error(clCreateContext, unknown, 1, &device, nullptr, nullptr), CL_INVALID_PROPERTY);
  EXPECT_EQ(creation_error(clCreateContext, nullptr, 1, &device, nullptr, this), CL_INVALID_VALUE);
}

TEST_F(Contexts, CallbackHearsTheReasonForAnError) {
  std::string heard;
  const auto listen = [](const char *text, const void *, size_t, void *to) { *static_cast<std::string *>(to) = text; };
  context = Context(create(clCreateContext, nullptr, 1, &device, +listen, &heard));
  queue = new_queue();
  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, zeros<int>(4), CL_TRUE, 14, 4, &value, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(heard, "clEnqueueReadBuffer: CL_INVALID_VALUE: 4 bytes at 14 pass the buffer's end (16)");
}

TEST_F(Contexts, OutlivesItsLastReleaseWhileObjectsUseIt) {
  std::string order;
  for (const auto note : {+[](cl_context, void *to) { *static_cast<std::string *>(to) += "first"; },
                          +[](cl_context, void *to) { *static_cast<std::string *>(to) += "second,"; }})
    CHECK_CL(clSetContextDestructorCallback(context, note, &order));
  cl_context released = context;
  context.reset();
  EXPECT_EQ(clReleaseContext(released), CL_INVALID_CONTEXT) << "one release too many";
  EXPECT_EQ(info<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT), released);
  EXPECT_EQ(order, "");
  queue.reset();
  EXPECT_EQ(order, "second,first");
}

TEST_F(Queues, ReportTheirProperties) {
  const std::vector<cl_queue_properties> list{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const auto create_khr = reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(runnel_platform(), "clCreateCommandQueueWithPropertiesKHR"));
  const Queue made(create(create_khr, context, device, list.data()));
  EXPECT_EQ(info_list<cl_queue_properties>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES_ARRAY), list);
  EXPECT_EQ(info<cl_bitfield>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES), CL_QUEUE_PROFILING_ENABLE);
  EXPECT_TRUE(info_list<cl_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY).empty());
}

TEST_F(Queues, RefuseWhatTheyCannotBe) {
  const cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES,
                                           CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  const cl_queue_properties sized[] = {CL_QUEUE_SIZE, 64, 0};
  EXPECT_EQ(creation_error(clCreateCommandQueueWithProperties, context, device, on_device),
            CL_INVALID_QUEUE_PROPERTIES);
  EXPECT_EQ(creation_error(clCreateCommandQueueWithProperties, context, device, sized), CL_INVALID_VALUE);
  EXPECT_EQ(creation_error(clCreateCommandQueue, context, device, 1 << 20), CL_INVALID_VALUE);
}

TEST_F(SubDevices, DescribeTheirPlace) {
  const std::vector<cl_device_partition_property> how{CL_DEVICE_PARTITION_BY_COUNTS, units - 1, 1, 0, 0};
  const std::vector<Device> parts = partition(how);
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, parts[0], CL_DEVICE_MAX_COMPUTE_UNITS), units - 1);
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, parts[1], CL_DEVICE_PARENT_DEVICE), device);
  EXPECT_EQ(info_list<cl_device_partition_property>(clGetDeviceInfo, parts[1], CL_DEVICE_PARTITION_TYPE), how);
  EXPECT_EQ(creation_error(clCreateCommandQueue, context, parts[0], 0), CL_INVALID_DEVICE);
}

TEST_F(SubDevices, RefuseImpossiblePartitions) {
  EXPECT_EQ(partition_error({CL_DEVICE_PARTITION_EQUALLY, units, 0}), CL_DEVICE_PARTITION_FAILED);
  EXPECT_EQ(partition_error({CL_DEVICE_PARTITION_EQUALLY, units + 1, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(partition_error({CL_DEVICE_PARTITION_EQUALLY, 0, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(partition_error({CL_DEVICE_PARTITION_BY_COUNTS, units, 1, 0, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(partition_error({CL_DEVICE_PARTITION_BY_COUNTS, -1, 0, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
}

TEST_F(SubDevices, InheritABuildForTheirParent) {
  const std::vector<Device> parts = partition({CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  const cl_device_id both[] = {device, parts[0]};
  context = Context(create(clCreateContext, nullptr, 2, both, nullptr, nullptr));
  queue = Queue(create(clCreateCommandQueue, context, parts[0], 0));
  const Program built = program(increment_source);
  CHECK_CL(clBuildProgram(built, 1, &device, "", nullptr, nullptr));
  EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, built, parts[0], CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
  const Memory cell = zeros<int>(1);
  run(Kernel(create(clCreateKernel, built, "increment")), {{1}}, cell);
  EXPECT_EQ(read<int>(cell)[0], 1);
}

TEST_F(SubDevices, HaveTheKernelsOfTheirOwnOptions) {
  const std::vector<Device> parts = partition({CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  const cl_device_id both[] = {parts[0], parts[1]};
  context = Context(create(clCreateContext, nullptr, 2, both, nullptr, nullptr));
  const std::string source = R"(
    kernel __attribute__((reqd_work_group_size(N, 1, 1))) void common(global int *out) {
      local int staged[N];
      staged[get_local_id(0)] = N;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = staged[N - 1 - get_local_id(0)];
    }
    #if N == 8
    kernel void differing(int x) {}
    #else
    kernel void differing(long x) {}
    kernel void second_only() {}
    #endif)";
  const Program built = program(source), object = program(source);
  const char *options[] = {"-DN=8", "-DN=64"};
  for (int i = 0; i < 2; ++i) {
    CHECK_CL(clBuildProgram(built, 1, &both[i], options[i], nullptr, nullptr));
    CHECK_CL(clCompileProgram(object, 1, &both[i], options[i], 0, nullptr, nullptr, nullptr, nullptr));
  }
  const Program linked(create(clLinkProgram, context, 0, nullptr, "", 1, object.address(), nullptr, nullptr));
  const std::vector<size_t> sizes = info_list<size_t>(clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> first(sizes[0]), second(sizes[1]);
  const unsigned char *binaries[] = {first.data(), second.data()};
  CHECK_CL(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binaries, static_cast<void *>(binaries), nullptr));
  const Program loaded(create(clCreateProgramWithBinary, context, 2, both, sizes.data(), binaries, nullptr));
  CHECK_CL(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));

  for (cl_program subject : {built.get(), linked.get(), loaded.get()}) {
    EXPECT_EQ(info_text(clGetProgramInfo, subject, CL_PROGRAM_KERNEL_NAMES), "common");
    for (const char *name : {"differing", "second_only"})
      EXPECT_EQ(creation_error(clCreateKernel, subject, name), CL_INVALID_KERNEL_DEFINITION);
    Kernel common;
    CHECK_CL(clCreateKernelsInProgram(subject, 1, common.out(), nullptr));
    for (const auto &[part, n] : {std::pair(both[0], 8U), std::pair(both[1], 64U)}) {
      EXPECT_EQ(info_list<size_t>(clGetKernelWorkGroupInfo, common, part, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)[0], n);
      EXPECT_EQ(info<cl_ulong>(clGetKernelWorkGroupInfo, common, part, CL_KERNEL_LOCAL_MEM_SIZE), 4 * n);
      queue = Queue(create(clCreateCommandQueue, context, part, 0));
      const Memory out = zeros<int>(128);
      run(common, {{128}}, out);
      EXPECT_EQ(read<int>(out), std::vector<int>(128, n));
    }
  }
}

TEST_F(SubDevices, DoNotInheritABuildWhereTheirOwnHasFailed) {
  const std::vector<Device> parts = partition({CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  const cl_device_id both[] = {device, parts[0]};
  context = Context(create(clCreateContext, nullptr, 2, both, nullptr, nullptr));
  const Program built = program("kernel void k() { int x = VALUE; }");
  CHECK_CL(clBuildProgram(built, 1, &both[0], "-DVALUE=1", nullptr, nullptr));
  EXPECT_EQ(clBuildProgram(built, 1, &both[1], "-DOTHER", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, built, both[0], CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
  for (cl_device_id part : both) {
    const bool failed = part != device;
    EXPECT_EQ(info_text(clGetProgramBuildInfo, built, part, CL_PROGRAM_BUILD_OPTIONS),
              failed ? "-DOTHER" : "-DVALUE=1");
    EXPECT_EQ(info_text(clGetProgramBuildInfo, built, part, CL_PROGRAM_BUILD_LOG).find("VALUE") != std::string::npos,
              failed);
    queue = Queue(create(clCreateCommandQueue, context, part, 0));
    EXPECT_EQ(clEnqueueTask(queue, Kernel(create(clCreateKernel, built, "k")), 0, nullptr, nullptr),
              failed ? CL_INVALID_PROGRAM_EXECUTABLE : CL_SUCCESS);
    finish();
  }
}

TEST_F(SubDevices, EachRunsKernelsOnBuffersOfTheirCommonContext) {
  const std::vector<Device> parts = partition({CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  const std::vector<cl_device_id> handles(parts.begin(), parts.end());
  ASSERT_EQ(handles.size(), units);
  context = Context(create(clCreateContext, nullptr, units, handles.data(), nullptr, nullptr));
  const Kernel increment = kernel(increment_source, "increment");
  const Memory counts = zeros<int>(100000);
  for (cl_device_id part : handles) {
    queue = Queue(create(clCreateCommandQueue, context, part, 0));
    run(increment, {{100000}}, counts);
  }
  EXPECT_EQ(read<int>(counts), std::vector<int>(100000, units));
}

} // namespace
} // namespace runnel::test
