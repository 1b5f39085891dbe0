#include "api/guard.h"
#include "api/info.h"
#include "api/platform.h"
#include "protocol/spirv_module.h"
#include "runtime/command_buffer.h"
#include "runtime/profile_log.h"
#include "support/check_options.h"
#include "support/newer_opencl.h"

// Each function answers the queries of one topic, and passes the others on to the one above it.
namespace {

/// Applications key their own caches of binaries on it, and a tool needs binaries with lines.
const char *driver_version() {
  if (check::checks().in_kernels()) return RUNNEL_VERSION "+check";
  return profile::is_on() ? RUNNEL_VERSION "+profile" : RUNNEL_VERSION;
}

void answer_absent_features(cl_device_info name, const InfoReply &reply) {
  switch (name) {
  case CL_DEVICE_BUILT_IN_KERNELS: return reply.text("");
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return reply.nothing();
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
  case CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT:
  case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR:
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return reply.value<cl_bitfield>(0);
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
  case CL_DEVICE_MAX_PIPE_ARGS:
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
  case CL_DEVICE_NODE_MASK_KHR:
  case CL_DEVICE_PIPE_SUPPORT:
  case CL_DEVICE_LUID_VALID_KHR: return reply.value<cl_uint>(0); // Which is also CL_FALSE.
  case CL_DEVICE_LUID_KHR: return reply.list<cl_uchar>(std::array<cl_uchar, CL_LUID_SIZE_KHR>{});
  // The form is prescribed. This date says that Runnel has not been certified.
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return reply.text("v0000-01-01-00");
  default: unknown_query(name);
  }
}

void answer_spirv(cl_device_info name, const InfoReply &reply) {
  std::vector<cl_name_version> versions;
  std::string names;
  for (unsigned minor = 0; minor <= spirv::Module::newest_minor_version; ++minor) {
    versions.push_back({CL_MAKE_VERSION(1, minor, 0), "SPIR-V"});
    names += fmt::format("{}SPIR-V_1.{}", minor ? " " : "", minor);
  }
  switch (name) {
  case CL_DEVICE_IL_VERSION: return reply.text(names);
  case CL_DEVICE_ILS_WITH_VERSION: return reply.list<cl_name_version>(versions);
  case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS: return reply.list<const char *>(spirv::instruction_sets());
  case CL_DEVICE_SPIRV_EXTENSIONS: return reply.list<const char *>(spirv::extensions());
  case CL_DEVICE_SPIRV_CAPABILITIES: return reply.list<spv::Capability>(spirv::capabilities());
  default: return answer_absent_features(name, reply);
  }
}

void answer_images(const Device &device, cl_device_info name, const InfoReply &reply) {
  const ImageLimits &images = device.info().images;
  switch (name) {
  case CL_DEVICE_IMAGE_SUPPORT: return reply.value<cl_bool>(device.supports("__opencl_c_images"));
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return reply.value<cl_uint>(images.max_arguments);
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return reply.value<size_t>(images.max_2d_size);
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_DEPTH: return reply.value<size_t>(images.max_3d_size);
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return reply.value<size_t>(images.max_buffer_size);
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return reply.value<size_t>(images.max_array_size);
  case CL_DEVICE_MAX_SAMPLERS: return reply.value<cl_uint>(images.max_samplers);
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT: return reply.value<cl_uint>(images.pitch_alignment);
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return reply.value<cl_uint>(images.base_alignment);
  default: return answer_spirv(name, reply);
  }
}

void answer_memory(const Device &device, cl_device_info name, const InfoReply &reply) {
  const DeviceInfo &info = device.info();
  switch (name) {
  case CL_DEVICE_ADDRESS_BITS: return reply.value<cl_uint>(64);
  case CL_DEVICE_GLOBAL_MEM_SIZE: return reply.value<cl_ulong>(info.global_bytes);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return reply.value<cl_ulong>(info.max_allocation);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return reply.value<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return reply.value<cl_uint>(info.cache_line_bytes);
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return reply.value<cl_ulong>(info.cache_bytes);
  case CL_DEVICE_LOCAL_MEM_TYPE: return reply.value<cl_device_local_mem_type>(info.local_type);
  case CL_DEVICE_LOCAL_MEM_SIZE: return reply.value<cl_ulong>(info.local_bytes);
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return reply.value<cl_ulong>(info.constant_bytes);
  case CL_DEVICE_MAX_CONSTANT_ARGS: return reply.value<cl_uint>(info.max_constant_arguments);
  case CL_DEVICE_MAX_PARAMETER_SIZE: return reply.value<size_t>(info.max_parameter_bytes);
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return reply.value<size_t>(info.max_variable_bytes);
  case CL_DEVICE_PRINTF_BUFFER_SIZE: return reply.value<size_t>(info.printf_bytes);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return reply.value<cl_uint>(memory_alignment * 8);
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return reply.value<cl_uint>(memory_alignment);
  case CL_DEVICE_HOST_UNIFIED_MEMORY: return reply.value<cl_bool>(info.shares_host_memory);
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return reply.value<cl_bool>(info.corrects_errors);
  case CL_DEVICE_SVM_CAPABILITIES: return reply.value<cl_device_svm_capabilities>(info.svm);
  case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL: return reply.value<cl_bitfield>(info.unified.host);
  case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL: return reply.value<cl_bitfield>(info.unified.device);
  case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: return reply.value<cl_bitfield>(info.unified.shared);
  case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: return reply.value<cl_bitfield>(info.unified.system);
  case CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT:
  case CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: {
    constexpr cl_bitfield add = 2, min_max = 4, in_global = add | min_max, in_local = in_global << 16;
    return reply.value<cl_bitfield>(in_global | in_local);
  }
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return reply.value<cl_device_atomic_capabilities>(info.atomics);
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: return reply.value<cl_device_atomic_capabilities>(info.fences);
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT: return reply.value<cl_uint>(info.cache_line_bytes);
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return reply.value<cl_uint>(0);
  default: return answer_images(device, name, reply);
  }
}

void answer_arithmetic(const Device &device, cl_device_info name, const InfoReply &reply) {
  const DeviceInfo &info = device.info();
  const auto native_width = [&](cl_uint bytes) { reply.value<cl_uint>(std::min(info.vector_bytes / bytes, 16U)); };
  switch (name) {
  // Work-items fill the lanes, so a kernel gains nothing from vector types of its own.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: return reply.value<cl_uint>(1);
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return reply.value<cl_uint>(info.double_config != 0);
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF: return reply.value<cl_uint>(info.half_config != 0);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return native_width(1);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return native_width(2);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return native_width(4);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: return native_width(8);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return info.double_config ? native_width(8) : reply.value<cl_uint>(0);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return info.half_config ? native_width(2) : reply.value<cl_uint>(0);
  case CL_DEVICE_HALF_FP_CONFIG: return reply.value<cl_device_fp_config>(info.half_config);
  case CL_DEVICE_SINGLE_FP_CONFIG: return reply.value<cl_device_fp_config>(info.float_config);
  case CL_DEVICE_DOUBLE_FP_CONFIG: return reply.value<cl_device_fp_config>(info.double_config);
  case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
    return reply.value<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                                    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
    return reply.value<cl_device_integer_dot_product_acceleration_properties_khr>({});
  default: return answer_memory(device, name, reply);
  }
}

void answer_execution(const Device &device, cl_device_info name, const InfoReply &reply) {
  const DeviceInfo &info = device.info();
  switch (name) {
  case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.value<cl_uint>(info.compute_units);
  case CL_DEVICE_MAX_CLOCK_FREQUENCY: return reply.value<cl_uint>(info.clock_mhz);
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return reply.value<cl_uint>(3);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES: return reply.list<size_t>(info.max_group_extent);
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: return reply.value<size_t>(info.max_group_size);
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply.value<size_t>(info.preferred_group_multiple);
  case CL_DEVICE_MAX_NUM_SUB_GROUPS: return reply.value<cl_uint>(info.max_group_size / info.sub_group_sizes.front());
  case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
    return reply.list<size_t>(std::vector<size_t>(info.sub_group_sizes.begin(), info.sub_group_sizes.end()));
  case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
    return reply.value<cl_bitfield>(CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
                                    CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR);
  case CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR: return reply.value<cl_bitfield>(all_mutable_fields);
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    return reply.value<cl_bool>(device.supports("cl_khr_subgroups"));
  case CL_DEVICE_EXECUTION_CAPABILITIES: return reply.value<cl_device_exec_capabilities>(info.execution);
  case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    return reply.value<cl_bitfield>(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return reply.value<size_t>(1);
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    return reply.value<cl_bool>(device.supports("__opencl_c_work_group_collective_functions"));
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    return reply.value<cl_bool>(device.supports("__opencl_c_generic_address_space"));
  case CL_DEVICE_AVAILABLE: return reply.value<cl_bool>(device.available());
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE:
  case CL_DEVICE_ENDIAN_LITTLE:
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return reply.value<cl_bool>(CL_TRUE);
  default: return answer_arithmetic(device, name, reply);
  }
}

void answer_partitioning(const Device &device, cl_device_info name, const InfoReply &reply) {
  using Property = cl_device_partition_property;
  const DeviceInfo &info = device.info();
  switch (name) {
  case CL_DEVICE_PARENT_DEVICE: return reply.value<cl_device_id>(device.parent());
  case CL_DEVICE_REFERENCE_COUNT: return reply.value<cl_uint>(device.parent() ? device.user_references() : 1);
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return reply.value<cl_uint>(info.partitionable ? info.compute_units : 0);
  case CL_DEVICE_PARTITION_PROPERTIES:
    if (!info.partitionable) return reply.value<Property>(0);
    return reply.list<Property>(std::array<Property, 2>{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS});
  case CL_DEVICE_PARTITION_TYPE:
    return device.parent() ? reply.list<Property>(device.partition_type()) : reply.value<Property>(0);
  default: return answer_execution(device, name, reply);
  }
}

void answer_identity(const Device &device, cl_device_info name, const InfoReply &reply) {
  static constexpr cl_name_version languages[] = {{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                                  {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                                  {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                                  {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
                                                  {CL_MAKE_VERSION(3, 1, 0), "OpenCL C"}};
  static constexpr std::array<cl_uchar, CL_UUID_SIZE_KHR> driver_uuid{"Runnel " RUNNEL_VERSION};
  const DeviceInfo &info = device.info();
  if (const auto own = info.vendor_answers.find(name); own != info.vendor_answers.end())
    return reply.value<cl_uint>(own->second);
  switch (name) {
  case CL_DEVICE_PLATFORM: return reply.value<cl_platform_id>(the_platform());
  case CL_DEVICE_TYPE: return reply.value<cl_device_type>(info.type);
  case CL_DEVICE_NAME: return reply.text(info.name);
  case CL_DEVICE_VENDOR: return reply.text(info.vendor);
  case CL_DEVICE_VENDOR_ID: return reply.value<cl_uint>(info.vendor_id);
  case CL_DEVICE_UUID_KHR: return reply.list<cl_uchar>(info.uuid);
  case CL_DRIVER_UUID_KHR: return reply.list<cl_uchar>(driver_uuid);
  case CL_DRIVER_VERSION: return reply.text(driver_version());
  case CL_DEVICE_PROFILE: return reply.text("FULL_PROFILE");
  case CL_DEVICE_VERSION: return reply.text("OpenCL 3.1 Runnel");
  case CL_DEVICE_NUMERIC_VERSION: return reply.value<cl_version>(opencl_version);
  case CL_DEVICE_OPENCL_C_VERSION: return reply.text("OpenCL C 1.2 Runnel");
  case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: return reply.value<cl_version>(CL_MAKE_VERSION(1, 2, 0));
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return reply.list<cl_name_version>(languages);
  case CL_DEVICE_OPENCL_C_FEATURES: return reply.list<cl_name_version>(info.features);
  case CL_DEVICE_EXTENSIONS: return reply.text(joined_names(info.extensions));
  case CL_DEVICE_EXTENSIONS_WITH_VERSION: return reply.list<cl_name_version>(info.extensions);
  default: return answer_partitioning(device, name, reply);
  }
}

} // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_ret) {
  return guard(__func__, [&] { answer_identity(lookup<Device>(device), name, {size, value, size_ret}); });
}
