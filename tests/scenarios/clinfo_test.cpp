// "What does my machine have?": clinfo describes each device completely and truly.
#include "common/command.h"
#include "every_device.h"

#include <unistd.h>

namespace runnel::test {
namespace {

TEST(Clinfo, ShowsEveryDeviceWithNoErrorLines) {
  const Finished clinfo = run_command({"clinfo"});
  ASSERT_EQ(clinfo.status, 0) << clinfo.output;
  for (const char *sign : {"error", "size mismatch", "<printDeviceInfo", "<printPlatformInfo", "<getWGsizes", "failed"})
    EXPECT_FALSE(contains(clinfo.output, sign)) << sign << " is in:\n" << clinfo.output;
  for (const char *heading : {"Runnel", "OpenCL 3.1 ", "Preferred work group size multiple (kernel)",
                              "Double-precision Floating-point support", "Device Extensions"})
    EXPECT_TRUE(contains(clinfo.output, heading));
  for (cl_device_id device : all_devices())
    EXPECT_TRUE(contains(clinfo.output, info_text(clGetDeviceInfo, device, CL_DEVICE_NAME)));
}

TEST(Clinfo, TheCpuHasNoMoreThanTheMachine) {
  const auto cores = info<cl_uint>(clGetDeviceInfo, cpu_device(), CL_DEVICE_MAX_COMPUTE_UNITS);
  EXPECT_GE(cores, 1U);
  EXPECT_LE(cores, sysconf(_SC_NPROCESSORS_ONLN));
  EXPECT_LE(info<cl_ulong>(clGetDeviceInfo, cpu_device(), CL_DEVICE_GLOBAL_MEM_SIZE),
            static_cast<cl_ulong>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
}

TEST(Clinfo, TheLargestGroupAndAllLocalMemoryCanBeUsed) {
  on_every_device([](const Session &session) {
    const Kernel kernel = session.kernel(R"(
      kernel void fill(global uint *out, local uint *memory, uint words) {
        for (uint i = get_local_id(0); i < words; i += get_local_size(0)) memory[i] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_local_id(0)] = memory[words - 1 - get_local_id(0)];
      })",
                                         "fill");
    const auto group = info<size_t>(clGetDeviceInfo, session.device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    const cl_uint words = info<cl_ulong>(clGetDeviceInfo, session.device, CL_DEVICE_LOCAL_MEM_SIZE) / sizeof(cl_uint);
    const Memory out = session.zeros<cl_uint>(group);
    session.run(kernel, {{group}, {group}}, out, Local{words * sizeof(cl_uint)}, words);
    std::vector<cl_uint> expected(group);
    for (size_t i = 0; i < group; ++i) expected[i] = words - 1 - i;
    EXPECT_EQ(session.read<cl_uint>(out), expected);
  });
}

} // namespace
} // namespace runnel::test
