#include "devices/cuda/description.h"

#include "devices/cuda/launch_shape.h"
#include "protocol/capabilities.h"
#include "protocol/nvidia.h"
#include "protocol/printf_buffer.h"
#include "runtime/capabilities.h"
#include "support/error.h"

#include <CL/cl_ext.h>

namespace runnel::cuda {
namespace {

constexpr size_t kibibyte = 1024, mebibyte = kibibyte * kibibyte;

DeviceInfo with_language() {
  DeviceInfo info;
  add_capabilities(info);
  info.extensions.push_back(nvidia_capability);
  info.inline_assembly = true;
  info.sub_group_size = warp_size;
  info.sub_group_sizes = {warp_size};
  return info;
}

void identify(DeviceInfo &info, const Hardware &gpu) {
  char name[256] = {};
  driver.cuDeviceGetName(name, sizeof name - 1, gpu.handle);
  driver.cuDeviceGetUuid(info.uuid.data(), gpu.handle);
  info.type = CL_DEVICE_TYPE_GPU;
  info.name = name;
  info.vendor = "NVIDIA Corporation";
  info.vendor_id = 0x10de;
}

void answer_nvidias_queries(DeviceInfo &info, const Hardware &gpu) {
  // The last four are in NVIDIA's own cl_ext.h only. Tools use them to match a device with its sensors.
  constexpr std::pair<cl_device_info, Attribute> queries[] = {
      {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {CL_DEVICE_REGISTERS_PER_BLOCK_NV, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
      {CL_DEVICE_GPU_OVERLAP_NV, CU_DEVICE_ATTRIBUTE_GPU_OVERLAP},
      {CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT},
      {CL_DEVICE_INTEGRATED_MEMORY_NV, CU_DEVICE_ATTRIBUTE_INTEGRATED},
      {0x4007, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT},
      {0x4008, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID},
      {0x4009, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID},
      {0x400A, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID}};
  for (const auto &[query, attribute] : queries) info.vendor_answers[query] = gpu.attribute(attribute);
  info.vendor_answers[CL_DEVICE_WARP_SIZE_NV] = warp_size;
}

void describe_execution(DeviceInfo &info, const Hardware &gpu) {
  info.compute_units = gpu.multiprocessors;
  info.clock_mhz = gpu.attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  info.max_group_size = gpu::max_group_size;
  info.max_group_extent = max_block;
  info.preferred_group_multiple = warp_size;
  info.vector_bytes = 8; // The widest register.
}

void describe_memory(DeviceInfo &info, const Hardware &gpu) {
  info.global_bytes = gpu.total_bytes;
  info.max_allocation = gpu.total_bytes / 2 / mebibyte * mebibyte;
  info.corrects_errors = gpu.attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
  info.cache_bytes = gpu.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  info.cache_line_bytes = 128;
  info.local_type = CL_LOCAL;
  info.local_bytes = gpu.local_bytes;
  info.printf_bytes = printf_buffer_words * sizeof(uint64_t);
  if (gpu.attribute(CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM)) {
    info.svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    info.unified.host = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
  }
  info.unified.device = own_unified_access;
  // Without this, the host faults if it touches any managed memory while a kernel runs.
  if (gpu.attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS))
    info.unified.shared = own_unified_access | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL;
  add_common_limits(info);
}

} // namespace

DeviceInfo describe(const Hardware &gpu) {
  DeviceInfo info = with_language();
  identify(info, gpu);
  const int major = gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  require(10 * major >= oldest_compute_capability, CL_DEVICE_NOT_FOUND,
          "{} is too old: its compute capability is {}.x, and Runnel needs {}.0", info.name, major,
          oldest_compute_capability / 10);
  require(gpu.attribute(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING), CL_DEVICE_NOT_FOUND, "{} lacks unified addressing",
          info.name);
  answer_nvidias_queries(info, gpu);
  describe_execution(info, gpu);
  describe_memory(info, gpu);
  return info;
}

} // namespace runnel::cuda
