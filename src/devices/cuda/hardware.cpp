#include "devices/cuda/hardware.h"

#include "support/error.h"

namespace runnel::cuda {

Hardware::Hardware(int ordinal) {
  int cuda_version = 0;
  Result result = driver.cuDeviceGet(&handle, ordinal);
  if (result == CUDA_SUCCESS) result = driver.cuDeviceTotalMem(&total_bytes, handle);
  if (result == CUDA_SUCCESS) result = driver.cuDriverGetVersion(&cuda_version);
  if (result != CUDA_SUCCESS) throw Error(CL_DEVICE_NOT_FOUND, describe(result));
  multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  // For the padding between local arguments, and for the work-group collectives.
  constexpr size_t local_reserve = 3 << 10;
  local_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - local_reserve;
  max_pitch = attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH);
  ptx = newest_ptx(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                       attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                   cuda_version);
}

int Hardware::attribute(Attribute which) const {
  int value = 0;
  return driver.cuDeviceGetAttribute(&value, which, handle) == CUDA_SUCCESS ? value : 0;
}

} // namespace runnel::cuda
