#include "runtime/capabilities.h"

#include <algorithm>
#include <string_view>

namespace runnel {
namespace {

constexpr cl_version v1 = CL_MAKE_VERSION(1, 0, 0), v2 = CL_MAKE_VERSION(2, 0, 0), v3 = CL_MAKE_VERSION(3, 0, 0);

constexpr cl_name_version capabilities[] = {
    {v1, "cl_khr_3d_image_writes"},
    {v1, "cl_khr_byte_addressable_store"},
    {v1, "cl_khr_create_command_queue"},
    {v1, "cl_khr_depth_images"},
    {v1, "cl_khr_device_uuid"},
    {v1, "cl_khr_extended_bit_ops"},
    {v1, "cl_khr_extended_versioning"},
    {v1, "cl_khr_fp16"},
    {v1, "cl_khr_fp64"},
    {v1, "cl_khr_global_int32_base_atomics"},
    {v1, "cl_khr_global_int32_extended_atomics"},
    {v1, "cl_khr_icd"},
    {v1, "cl_khr_image2d_from_buffer"},
    {v1, "cl_khr_int64_base_atomics"},
    {v1, "cl_khr_int64_extended_atomics"},
    {v2, "cl_khr_integer_dot_product"},
    {v1, "cl_khr_local_int32_base_atomics"},
    {v1, "cl_khr_local_int32_extended_atomics"},
    {v1, "cl_khr_srgb_image_writes"},
    {v1, "cl_khr_subgroup_ballot"},
    {v1, "cl_khr_subgroup_clustered_reduce"},
    {v1, "cl_khr_subgroup_extended_types"},
    {v1, "cl_khr_subgroup_non_uniform_arithmetic"},
    {v1, "cl_khr_subgroup_non_uniform_vote"},
    {v1, "cl_khr_subgroup_rotate"},
    {v1, "cl_khr_subgroup_shuffle"},
    {v1, "cl_khr_subgroup_shuffle_relative"},
    {v1, "cl_khr_subgroups"},
    {v1, "cl_khr_suggested_local_work_size"},

    {v3, "__opencl_c_3d_image_writes"},
    {v3, "__opencl_c_atomic_order_acq_rel"},
    {v3, "__opencl_c_atomic_order_seq_cst"},
    {v3, "__opencl_c_atomic_scope_all_devices"},
    {v3, "__opencl_c_atomic_scope_device"},
    {v3, "__opencl_c_fp64"},
    {v3, "__opencl_c_generic_address_space"},
    {v3, "__opencl_c_images"},
    {v3, "__opencl_c_int64"},
    {v3, "__opencl_c_integer_dot_product_input_4x8bit"},
    {v3, "__opencl_c_integer_dot_product_input_4x8bit_packed"},
    {v3, "__opencl_c_program_scope_global_variables"},
    {v3, "__opencl_c_read_write_images"},
    {v3, "__opencl_c_subgroups"},
    {v3, "__opencl_c_work_group_collective_functions"},
};

void describe_arithmetic(DeviceInfo &info) {
  // Conversions and half stores, which are all that OpenCL C lets choose, round in every direction.
  constexpr cl_device_fp_config ieee =
      CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
  info.half_config = ieee;
  info.float_config = ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  info.double_config = ieee;
  info.atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
                 CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
  info.fences = info.atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
}

} // namespace

void add_capabilities(DeviceInfo &info) {
  for (const cl_name_version &capability : capabilities)
    (std::string_view(capability.name).starts_with("cl_") ? info.extensions : info.features).push_back(capability);
  describe_arithmetic(info);
}

void add_common_limits(DeviceInfo &info) {
  constexpr size_t mebibyte = size_t{1} << 20;
  info.constant_bytes = 16 * mebibyte;
  info.max_constant_arguments = 64;
  info.max_parameter_bytes = 4096;
  info.max_variable_bytes = 16 * mebibyte;
  info.images = {.max_2d_size = 16384,
                 .max_3d_size = 2048,
                 .max_array_size = 2048,
                 .max_buffer_size = std::min<size_t>(info.max_allocation / 16, size_t{1} << 27),
                 .max_arguments = 128,
                 .max_samplers = 128,
                 .pitch_alignment = 1,
                 .base_alignment = 1};
}

} // namespace runnel
