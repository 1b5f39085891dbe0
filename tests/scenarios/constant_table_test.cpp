// "Element 0 is wrong on the GPU only": a constant table, read through the C++ bindings and a mapped host buffer.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include "every_device.h"

#include <CL/opencl.hpp>

namespace runnel::test {
namespace {

const char *const source = R"(
__constant float weights[] = {0.5f, -1.25f, 3.0f, 1e10f, -7.0f, 0.125f, 6.5f, 42.0f};
kernel void look_up(global float *out) { out[get_global_id(0)] = weights[get_global_id(0)]; })";

void look_up_on(const cl::Device &device) {
  const cl::Context context(device);
  cl::Program program(context, source);
  program.build();
  EXPECT_EQ(program.getBuildInfo<CL_PROGRAM_BUILD_STATUS>(device), CL_BUILD_SUCCESS);
  EXPECT_EQ(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device), "");

  // The buffer is the middle of the host's array, and so is not aligned to more than a float.
  constexpr size_t count = 8;
  constexpr float untouched = 99;
  std::vector<float> host(count + 2, untouched);
  const cl::Buffer buffer(context, CL_MEM_USE_HOST_PTR, count * sizeof(float), &host[1]);
  cl::CommandQueue queue(context, device);
  cl::KernelFunctor<cl::Buffer>(program, "look_up")(cl::EnqueueArgs(queue, cl::NDRange(count)), buffer);

  auto *mapped = static_cast<float *>(
      queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, (count - 1) * sizeof(float)));
  EXPECT_EQ(mapped, &host[1]);
  EXPECT_EQ(std::vector(mapped, mapped + count - 1), (std::vector<float>{0.5, -1.25, 3, 1e10, -7, 0.125, 6.5}));
  mapped[0] = 2;
  queue.enqueueUnmapMemObject(buffer, mapped);

  std::vector<float> all(count);
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(float), all.data());
  EXPECT_EQ(all, (std::vector<float>{2, -1.25, 3, 1e10, -7, 0.125, 6.5, 42}));
  EXPECT_EQ(host.front(), untouched);
  EXPECT_EQ(host.back(), untouched);
}

TEST(ConstantTable, IsRightOnEachTypeOfDevice) {
  size_t tested = 0;
  for (const cl_device_type type : {CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU}) {
    std::vector<cl::Device> devices;
    cl::Platform(runnel_platform()).getDevices(type, &devices);
    for (const cl::Device &device : devices) look_up_on(device);
    tested += devices.size();
  }
  EXPECT_EQ(tested, all_devices().size());
}

} // namespace
} // namespace runnel::test
