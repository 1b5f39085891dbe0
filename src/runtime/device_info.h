#pragma once

#include "protocol/build.h"

#include <CL/cl_ext.h>

#include <array>
#include <map>
#include <string>
#include <vector>

namespace runnel {

using Size3 = std::array<size_t, 3>;

constexpr size_t volume(const Size3 &size) { return size[0] * size[1] * size[2]; }

/// Of every memory object's first byte, and of a sub-buffer's origin: the size of a long16.
inline constexpr size_t memory_alignment = 128;

inline constexpr cl_bitfield own_unified_access =
    CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
inline constexpr cl_bitfield any_unified_access = own_unified_access |
                                                  CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                                                  CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;

struct ImageLimits {
  size_t max_2d_size = 0; ///< In pixels, along each dimension.
  size_t max_3d_size = 0;
  size_t max_array_size = 0;
  size_t max_buffer_size = 0;
  cl_uint max_arguments = 0; ///< Of each access qualifier.
  cl_uint max_samplers = 0;
  cl_uint pitch_alignment = 0; ///< In pixels.
  cl_uint base_alignment = 0;  ///< In pixels.
};

/// What differs between devices in the answers of clGetDeviceInfo.
struct DeviceInfo {
  cl_device_type type = 0;
  std::string name;
  std::string vendor;
  cl_uint vendor_id = 0;
  std::array<cl_uchar, 16> uuid{};
  std::vector<cl_name_version> extensions;
  std::vector<cl_name_version> features; ///< Of OpenCL C.

  cl_uint compute_units = 0;
  cl_uint clock_mhz = 0;
  bool partitionable = false;
  cl_device_exec_capabilities execution = CL_EXEC_KERNEL;
  size_t max_group_size = 0;
  Size3 max_group_extent{};
  size_t preferred_group_multiple = 1;
  cl_uint sub_group_size = 1;
  std::vector<uint32_t> sub_group_sizes; ///< Those that a kernel may require instead.
  cl_uint vector_bytes = 0;              ///< Of a native vector.

  cl_device_fp_config half_config = 0;
  cl_device_fp_config float_config = 0;
  cl_device_fp_config double_config = 0;
  cl_device_atomic_capabilities atomics = 0;
  cl_device_atomic_capabilities fences = 0;

  cl_ulong global_bytes = 0;
  cl_ulong max_allocation = 0;
  cl_ulong cache_bytes = 0;
  cl_uint cache_line_bytes = 0;
  cl_device_local_mem_type local_type = CL_GLOBAL;
  cl_ulong local_bytes = 0;
  cl_ulong constant_bytes = 0;
  cl_uint max_constant_arguments = 0;
  size_t max_parameter_bytes = 0;
  size_t max_variable_bytes = 0;
  size_t printf_bytes = 0;
  bool shares_host_memory = false;
  cl_device_svm_capabilities svm = 0;
  /// Of cl_intel_unified_shared_memory, for each kind.
  struct {
    cl_bitfield host = 0, device = 0, shared = 0, system = 0;
  } unified;
  ImageLimits images;
  bool corrects_errors = false;

  bool inline_assembly = false;
  /// To the queries of a vendor's extension.
  std::map<cl_device_info, cl_uint> vendor_answers;
};

compiler::Dialect dialect_of(const DeviceInfo &info);

} // namespace runnel
