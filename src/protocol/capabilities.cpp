#include "protocol/capabilities.h"

#include "support/newer_opencl.h"

namespace runnel {
namespace {

constexpr cl_version v1 = CL_MAKE_VERSION(1, 0, 0), v2 = CL_MAKE_VERSION(2, 0, 0), v3 = CL_MAKE_VERSION(3, 0, 0);

constexpr cl_name_version capabilities[] = {
    {v1, "cl_ext_float_atomics"},
    {v1, "cl_intel_required_subgroup_size"},
    {CL_MAKE_VERSION(1, 1, 0), "cl_intel_unified_shared_memory"},
    {v1, "cl_khr_3d_image_writes"},
    {v1, "cl_khr_byte_addressable_store"},
    {command_buffer_version, "cl_khr_command_buffer"},
    {mutable_dispatch_version, "cl_khr_command_buffer_mutable_dispatch"},
    {v1, "cl_khr_create_command_queue"},
    {v1, "cl_khr_depth_images"},
    {v1, "cl_khr_device_uuid"},
    {v1, "cl_khr_expect_assume"},
    {v1, "cl_khr_extended_bit_ops"},
    {v1, "cl_khr_extended_versioning"},
    {v1, "cl_khr_fp16"},
    {v1, "cl_khr_fp64"},
    {v1, "cl_khr_global_int32_base_atomics"},
    {v1, "cl_khr_global_int32_extended_atomics"},
    {v1, "cl_khr_icd"},
    {v1, "cl_khr_il_program"},
    {v1, "cl_khr_image2d_from_buffer"},
    {v1, "cl_khr_int64_base_atomics"},
    {v1, "cl_khr_int64_extended_atomics"},
    {v2, "cl_khr_integer_dot_product"},
    {v1, "cl_khr_local_int32_base_atomics"},
    {v1, "cl_khr_local_int32_extended_atomics"},
    {v1, "cl_khr_spirv_linkonce_odr"},
    {v1, "cl_khr_spirv_no_integer_wrap_decoration"},
    {v1, "cl_khr_spirv_queries"},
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
    {v3, "__opencl_c_ext_fp32_global_atomic_add"},
    {v3, "__opencl_c_ext_fp32_global_atomic_min_max"},
    {v3, "__opencl_c_ext_fp32_local_atomic_add"},
    {v3, "__opencl_c_ext_fp32_local_atomic_min_max"},
    {v3, "__opencl_c_ext_fp64_global_atomic_add"},
    {v3, "__opencl_c_ext_fp64_global_atomic_min_max"},
    {v3, "__opencl_c_ext_fp64_local_atomic_add"},
    {v3, "__opencl_c_ext_fp64_local_atomic_min_max"},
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

} // namespace

std::span<const cl_name_version> common_capabilities() { return capabilities; }

std::vector<uint32_t> cpu_sub_group_sizes(unsigned usual) {
  std::vector<uint32_t> sizes{4, 8, 16, 32};
  if (usual < sizes[0]) sizes.insert(sizes.begin(), usual);
  return sizes;
}

compiler::Dialect common_dialect(std::vector<uint32_t> sub_group_sizes) {
  compiler::Dialect dialect{.sub_group_sizes = std::move(sub_group_sizes)};
  for (const auto &[version, name] : capabilities)
    (std::string_view(name).starts_with("cl_") ? dialect.extensions : dialect.features).emplace_back(name);
  return dialect;
}

compiler::Dialect cpu_dialect(unsigned usual_sub_group_size) {
  compiler::Dialect dialect = common_dialect(cpu_sub_group_sizes(usual_sub_group_size));
  dialect.extensions.emplace_back(cpu_capability.name);
  return dialect;
}

} // namespace runnel
