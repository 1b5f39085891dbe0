#include "fixture.h"

namespace runnel::test {
namespace {

using Binary = std::vector<unsigned char>;

struct Programs : ApiTest {
  template <class T> T build_info(cl_program of, cl_program_build_info name) const {
    return info<T>(clGetProgramBuildInfo, of, device, name);
  }
  static cl_int rebuild(cl_program of, const char *options = nullptr) {
    return clBuildProgram(of, 0, nullptr, options, nullptr, nullptr);
  }
  Program compiled(const std::string &source) const {
    Program object = program(source);
    CHECK_CL(clCompileProgram(object, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
    return object;
  }
  Program link(const std::vector<cl_program> &inputs, const char *options, cl_int expected = CL_SUCCESS) const {
    cl_int status = 1;
    Program linked(
        clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &status));
    EXPECT_EQ(status, expected);
    return linked;
  }
  static Binary binary_of(cl_program of) {
    Binary binary(info<size_t>(clGetProgramInfo, of, CL_PROGRAM_BINARY_SIZES));
    unsigned char *destination = binary.data();
    CHECK_CL(clGetProgramInfo(of, CL_PROGRAM_BINARIES, sizeof destination, static_cast<void *>(&destination), nullptr));
    return binary;
  }
  Program load(const Binary &binary, cl_int expected = CL_SUCCESS) const {
    const unsigned char *bytes = binary.data();
    const size_t size = binary.size();
    cl_int status = 1, binary_status = 1;
    Program loaded(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, &binary_status, &status));
    EXPECT_EQ(status, expected);
    EXPECT_EQ(binary_status, expected);
    return loaded;
  }
  /// What kernel `k` writes to its only argument.
  int result_of(cl_program of) const {
    const Memory out = zeros<int>(1);
    run(Kernel(create(clCreateKernel, of, "k")), {{1}}, out);
    return read<int>(out)[0];
  }
};

struct Kernels : ApiTest {
  Kernel mixed = kernel("kernel __attribute__((reqd_work_group_size(2, 1, 1)))\n"
                        "void mixed(global const int *restrict in, local float *scratch, int2 value, global int *out) {"
                        "  local int own[5]; own[get_local_id(0)] = value.y; barrier(CLK_LOCAL_MEM_FENCE);"
                        "  *out = own[1] + (in ? *in : -100); }",
                        "mixed", "-cl-kernel-arg-info");
  Memory out = zeros<int>(1);
};

constexpr const char *writes_value = "kernel void k(global int *out) { *out = VALUE; }";

TEST_F(Programs, SourceIsJoinedFromItsStrings) {
  const char *strings[] = {"kernel void k(global int *out) ignored", "{ *out = 3; }", " \0"};
  const size_t lengths[] = {30, 0, 2};
  const Program joined(create(clCreateProgramWithSource, context, 3, strings, lengths));
  EXPECT_EQ(info_text(clGetProgramInfo, joined, CL_PROGRAM_SOURCE), "kernel void k(global int *out){ *out = 3; } ");
  strings[1] = nullptr;
  EXPECT_EQ(creation_error(clCreateProgramWithSource, context, 3, strings, lengths), CL_INVALID_VALUE);
}

TEST_F(Programs, StateFollowsEachBuild) {
  const Program subject = program(writes_value);
  EXPECT_EQ(build_info<cl_build_status>(subject, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
  EXPECT_EQ(creation_error(clCreateKernel, subject, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(rebuild(subject), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(build_info<cl_build_status>(subject, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
  EXPECT_NE(build_log(subject).find("VALUE"), std::string::npos);
  for (const int value : {1, 2}) {
    const std::string options = "-D VALUE=" + std::to_string(value);
    CHECK_CL(rebuild(subject, options.c_str()));
    EXPECT_EQ(info_text(clGetProgramBuildInfo, subject, device, CL_PROGRAM_BUILD_OPTIONS), options);
    EXPECT_EQ(build_log(subject), "");
    EXPECT_EQ(result_of(subject), value);
  }
  EXPECT_EQ(creation_error(clCreateKernel, subject, "absent"), CL_INVALID_KERNEL_NAME);
  const Kernel attached(create(clCreateKernel, subject, "k"));
  EXPECT_EQ(rebuild(subject, "-D VALUE=3"), CL_INVALID_OPERATION);
  EXPECT_EQ(result_of(subject), 2);
}

TEST_F(Programs, CallbackFollowsSuccessAndFailure) {
  int calls = 0;
  const auto count = [](cl_program, void *counter) { ++*static_cast<int *>(counter); };
  EXPECT_EQ(clBuildProgram(program(writes_value), 0, nullptr, "-DVALUE=1", count, &calls), CL_SUCCESS);
  EXPECT_EQ(clBuildProgram(program(writes_value), 0, nullptr, "", count, &calls), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(clBuildProgram(program(writes_value), 0, nullptr, "", nullptr, &calls), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(program(writes_value), 1, nullptr, "", count, &calls), CL_INVALID_VALUE);
  EXPECT_EQ(calls, 2);
}

TEST_F(Programs, BinaryRoundTripsAndDamageIsRefused) {
  Binary binary = binary_of(build(writes_value, "-DVALUE=8"));
  const Program loaded = load(binary);
  EXPECT_EQ(build_info<cl_uint>(loaded, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  CHECK_CL(rebuild(loaded));
  EXPECT_EQ(result_of(loaded), 8);
  EXPECT_EQ(binary_of(loaded), binary);
  binary[binary.size() / 2] ^= 1;
  EXPECT_EQ(load(binary, CL_INVALID_BINARY), nullptr);
  EXPECT_EQ(load({}, CL_INVALID_VALUE), nullptr);
}

TEST_F(Programs, CompileAndLinkThroughHeadersAndLibraries) {
  const Program header = program("int helper(void);");
  const Program user = program("#include \"sub/helper.h\"\nkernel void k(global int *out) { *out = helper(); }");
  const char *name = "sub/helper.h";
  CHECK_CL(clCompileProgram(user, 0, nullptr, nullptr, 1, header.address(), &name, nullptr, nullptr));
  const Program library = link({compiled("int helper(void) { return 11; }")}, "-create-library");
  EXPECT_EQ(build_info<cl_uint>(library, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  const Program linked = link({user, load(binary_of(library))}, nullptr);
  EXPECT_EQ(result_of(linked), 11);
  EXPECT_EQ(rebuild(linked), CL_INVALID_OPERATION);

  EXPECT_NE(build_log(link({user}, nullptr, CL_LINK_PROGRAM_FAILURE)).find("helper"), std::string::npos);
  EXPECT_EQ(link({user, header}, nullptr, CL_INVALID_OPERATION), nullptr);
}

TEST_F(Programs, ListTheirKernels) {
  const Program two = build("kernel void a() {} kernel void b() {}");
  cl_kernel kernels[2] = {};
  EXPECT_EQ(info_text(clGetProgramInfo, two, CL_PROGRAM_KERNEL_NAMES), "a;b");
  EXPECT_EQ(clCreateKernelsInProgram(two, 1, kernels, nullptr), CL_INVALID_VALUE);
  CHECK_CL(clCreateKernelsInProgram(two, 2, kernels, nullptr));
  const Kernel a(kernels[0]), b(kernels[1]);
  EXPECT_EQ(info_text(clGetKernelInfo, b, CL_KERNEL_FUNCTION_NAME), "b");
}

TEST_F(Programs, VariablesBelongToOneProgramAndLastBetweenLaunches) {
  const char *source = "global int total = 5; kernel void k(global int *out) { *out = ++total; }";
  const Program first = build(source, "-cl-std=CL3.0"), second = build(source, "-cl-std=CL3.0");
  EXPECT_EQ(result_of(first), 6);
  EXPECT_EQ(result_of(first), 7);
  EXPECT_EQ(result_of(second), 6);
  EXPECT_GE(build_info<size_t>(first, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE), 4U);
}

TEST_F(Kernels, ArgumentInfoNeedsItsOption) {
  const Kernel plain = kernel("kernel void k(int n) {}", "k");
  size_t size = 0;
  EXPECT_EQ(clGetKernelArgInfo(plain, 0, CL_KERNEL_ARG_NAME, 0, nullptr, &size), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  EXPECT_EQ(clGetKernelArgInfo(mixed, 0, CL_KERNEL_ARG_NAME, 0, nullptr, &size), CL_SUCCESS);
}

TEST_F(Kernels, ArgumentsAreChecked) {
  const cl_int2 value{};
  auto *not_a_buffer = reinterpret_cast<cl_mem>(queue.get());
  EXPECT_EQ(clSetKernelArg(mixed, 4, 8, &value), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(mixed, 2, 4, &value), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(mixed, 2, 8, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(mixed, 1, 8, &value), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(mixed, 1, 0, nullptr), CL_SUCCESS);
  EXPECT_EQ(clSetKernelArg(mixed, 0, 4, &value), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(mixed, 0, 8, static_cast<void *>(&not_a_buffer)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArgSVMPointer(mixed, 2, &value), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clEnqueueTask(queue, mixed, 0, nullptr, nullptr), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Kernels, MissingSamplerIsAnInvalidSampler) {
  EXPECT_EQ(clSetKernelArg(kernel("kernel void k(sampler_t s) {}", "k"), 0, sizeof(cl_sampler), nullptr),
            CL_INVALID_SAMPLER);
}

TEST_F(Kernels, CloneTakesTheArgumentsAndThenGoesItsOwnWay) {
  set_arguments(mixed, cl_mem{}, Local{4}, cl_int2{{0, 1}}, out);
  const Kernel clone(create(clCloneKernel, mixed));
  const Memory in = buffer<int>({20});
  run(mixed, {{2}}, in);
  EXPECT_EQ(read<int>(out)[0], 21);
  mixed.reset();
  run(clone, {{2}});
  EXPECT_EQ(read<int>(out)[0], -99);
}

TEST_F(Kernels, DescribeThemselves) {
  const auto group_info = [&](cl_kernel_work_group_info name) {
    return info_list<size_t>(clGetKernelWorkGroupInfo, mixed, nullptr, name);
  };
  set_argument(mixed, 1, Local{100});
  EXPECT_EQ(group_info(CL_KERNEL_COMPILE_WORK_GROUP_SIZE), (std::vector<size_t>{2, 1, 1}));
  EXPECT_GE(group_info(CL_KERNEL_LOCAL_MEM_SIZE)[0], 120U);
  EXPECT_EQ(info_text(clGetKernelArgInfo, mixed, 1, CL_KERNEL_ARG_NAME), "scratch");
  EXPECT_EQ(info_text(clGetKernelArgInfo, mixed, 1, CL_KERNEL_ARG_TYPE_NAME), "float*");
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, mixed, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
}

TEST_F(Kernels, RequiredSizeAndLocalMemoryAreEnforced) {
  const size_t global = 4;
  const auto launch = [&](const size_t *local) {
    return clEnqueueNDRangeKernel(queue, mixed, 1, nullptr, &global, local, 0, nullptr, nullptr);
  };
  set_arguments(mixed, cl_mem{}, Local{4}, cl_int2{}, out);
  EXPECT_EQ(launch(&global), CL_INVALID_WORK_GROUP_SIZE);
  for (const size_t bytes : {info<size_t>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE), SIZE_MAX}) {
    set_argument(mixed, 1, Local{bytes});
    EXPECT_EQ(launch(nullptr), CL_OUT_OF_RESOURCES);
  }
}

} // namespace
} // namespace runnel::test
