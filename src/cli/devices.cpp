#include "commands.h"
#include "driver.h"
#include "support/error.h"

namespace runnel::cli {
namespace {

void check(cl_int status) { require(status == CL_SUCCESS, status, "the driver answered with error {}", status); }

template <class T> T number(cl_device_id device, cl_device_info query) {
  T value{};
  check(clGetDeviceInfo(device, query, sizeof value, &value, nullptr));
  return value;
}

std::string text(cl_device_id device, cl_device_info query) {
  size_t size = 0;
  check(clGetDeviceInfo(device, query, 0, nullptr, &size));
  std::string value(size, '\0');
  check(clGetDeviceInfo(device, query, size, value.data(), nullptr));
  value.pop_back();
  return value;
}

void describe(size_t index, cl_device_id device) {
  const bool is_gpu = number<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
  fmt::print("{}: {} ({})\n", index, text(device, CL_DEVICE_NAME), is_gpu ? "GPU" : "CPU");
  fmt::print("   version        {}, driver {}\n", text(device, CL_DEVICE_VERSION), text(device, CL_DRIVER_VERSION));
  fmt::print("   compute units  {}\n", number<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  fmt::print("   vector width   {} floats\n", number<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
  fmt::print("   memory         {} MiB global, {} KiB local\n",
             number<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE) >> 20,
             number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) >> 10);
  fmt::print("   largest group  {} work-items\n", number<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
}

} // namespace

int list_devices() {
  select_driver();
  cl_platform_id platform = nullptr;
  const cl_int status = clGetPlatformIDs(1, &platform, nullptr);
  require(status == CL_SUCCESS, status, "the ICD loader cannot load the driver; OCL_ICD_DEBUG=7 shows why");
  cl_uint count = 0;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  std::vector<cl_device_id> devices(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
  for (size_t index = 0; index < devices.size(); ++index) describe(index, devices[index]);
  return 0;
}

} // namespace runnel::cli
