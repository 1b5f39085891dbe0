#include "devices.h"

#include "driver.h"
#include "icd.h"

namespace runnel::cli {
namespace {

using icd::number;
using icd::text;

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
  const std::vector<cl_device_id> devices = icd::devices_of(icd::platforms_of_driver(driver_path()).at(0));
  require(!devices.empty(), CL_DEVICE_NOT_FOUND, "there is no device; `runnel doctor` says why");
  for (size_t index = 0; index < devices.size(); ++index) describe(index, devices[index]);
  return 0;
}

} // namespace runnel::cli
