#include "capabilities.h"

#include "common/extensions.h"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

namespace runnel::test {
namespace {

constexpr size_t items = 64;

/// Each is true for all 64 work-items of one group. `i` is the id, `lane` that in the sub-group, and the pointers are
/// to zeros of the work-item's own.
constexpr std::pair<const char *, const char *> kernel_checks[] = {
    {"cl_khr_3d_image_writes __opencl_c_3d_image_writes",
     "write_imagei(volume, (int4)(0), 7), "
     "atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item), read_imagei(volume, "
     "(int4)(0)).x == 7"},
    {"cl_ext_float_atomics __opencl_c_ext_fp32_global_atomic_add __opencl_c_ext_fp32_global_atomic_min_max",
     "atomic_fetch_sub((global atomic_float *)wide, 1.5f) == 0 && atomic_fetch_max((global atomic_float *)wide, -1.0f) "
     "== -1.5f && *word == as_int(-1.0f)"},
    {"__opencl_c_ext_fp64_global_atomic_add __opencl_c_ext_fp64_global_atomic_min_max",
     "atomic_fetch_add((global atomic_double *)wide, 1.5) == 0 && atomic_fetch_min((global atomic_double *)wide, -1.0) "
     "== 1.5 && *wide == as_long(-1.0)"},
    {"__opencl_c_ext_fp32_local_atomic_add __opencl_c_ext_fp32_local_atomic_min_max",
     "atomic_fetch_add((local atomic_float *)near, 1.5f) == 0 && atomic_fetch_min((local atomic_float *)near, 1.0f) == "
     "1.5f && *near == as_int(1.0f)"},
    {"__opencl_c_ext_fp64_local_atomic_add __opencl_c_ext_fp64_local_atomic_min_max",
     "atomic_init(reals + i, 1.0), atomic_fetch_add(reals + i, 1.5) == 1 && atomic_fetch_max(reals + i, 3.0) == 2.5 && "
     "atomic_load(reals + i) == 3"},
    {"cl_intel_subgroups",
     "\n#ifdef cl_intel_subgroups\nintel_sub_group_shuffle_xor(i, 1) == (i ^ 1)\n#else\n0\n#endif\n"},
    {"cl_khr_expect_assume", "__builtin_assume(i < 64), __builtin_expect(i, 0) == i"},
    {"cl_khr_byte_addressable_store", "((global char *)word)[1] = 1, *word == 256"},
    {"cl_khr_depth_images", "read_imagef(depth, (int2)(0)) == 0.25f"},
    {"cl_khr_extended_bit_ops", "bitfield_extract_unsigned(bit_reverse(i | 1), 31, 1) == 1"},
    {"cl_khr_fp16", "(half)(2048 + i * 4) + (half)1 == 2048 + i * 4"},
    {"cl_khr_fp64 __opencl_c_fp64", "sqrt((double)i * i) + 0x1p-40 > i"},
    {"cl_khr_global_int32_base_atomics", "atom_add(word, 3) == 0 && atom_cmpxchg(word, 3, 4) == 3"},
    {"cl_khr_global_int32_extended_atomics", "atom_max(word, 6) == 0 && atom_xor(word, 2) == 6 && *word == 4"},
    {"cl_khr_image2d_from_buffer __opencl_c_images", "read_imagef(in_buffer, (int2)(0)).x == 0.25f"},
    {"cl_khr_int64_base_atomics __opencl_c_int64", "atom_add(wide, 1l << 40) == 0 && atom_inc(wide) == 1l << 40"},
    {"cl_khr_int64_extended_atomics", "atom_min(wide, -(1l << 40)) == 0 && atom_or(wide, 1) == -(1l << 40)"},
    {"cl_khr_integer_dot_product __opencl_c_integer_dot_product_input_4x8bit",
     "dot((uchar4)(i), (uchar4)(9)) == 36 * i"},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", "dot_4x8packed_uu_uint(i * 0x101, 0x203) == 5 * i"},
    {"cl_khr_local_int32_base_atomics", "atom_sub(near, 3) == 0 && atom_xchg(near, 1) == -3"},
    {"cl_khr_local_int32_extended_atomics", "atom_min(near, -2) == 0 && atom_and(near, 6) == -2 && *near == 6"},
    {"cl_khr_srgb_image_writes __opencl_c_read_write_images",
     "write_imagef(srgb, (int2)(0), 0.002f), atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, "
     "memory_scope_work_item), fabs(read_imagef(srgb, (int2)(0)).x - 0.002f) < 0.0003f"},
    {"cl_khr_subgroup_ballot", "sub_group_ballot(lane == 0).x == 1"},
    {"cl_khr_subgroup_clustered_reduce", "sub_group_clustered_reduce_add(i, 2) == (i | 1) * 2 - 1"},
    {"cl_khr_subgroup_extended_types", "sub_group_broadcast((char2)(i), 0).y == i - lane"},
    {"cl_khr_subgroup_non_uniform_arithmetic", "i % 2 || sub_group_non_uniform_reduce_add(2) == size"},
    {"cl_khr_subgroup_non_uniform_vote", "i % 2 == 0 || sub_group_elect() == (lane == 1)"},
    {"cl_khr_subgroup_rotate", "sub_group_rotate(lane, 1) == (lane + 1) % size"},
    {"cl_khr_subgroup_shuffle", "sub_group_shuffle_xor(i, 1) == (i ^ 1)"},
    {"cl_khr_subgroup_shuffle_relative", "(sub_group_shuffle_up(i, 1) == i - 1) | (lane == 0)"},
    {"cl_khr_subgroups __opencl_c_subgroups", "sub_group_scan_exclusive_add(1) == lane"},
    {"__opencl_c_atomic_order_acq_rel __opencl_c_atomic_scope_device",
     "atomic_exchange_explicit(atom, 2, memory_order_acq_rel, memory_scope_device) == 0 && *word == 2"},
    {"__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_all_devices",
     "atomic_fetch_add_explicit(atom, 5, memory_order_seq_cst, memory_scope_all_devices) == 0 && *word == 5"},
    {"__opencl_c_generic_address_space", "!to_local(i % 2 ? (int *)near : (int *)word) == !(i % 2)"},
    {"__opencl_c_program_scope_global_variables", "atomic_inc(&counter) - 1000u < 64"},
    {"__opencl_c_work_group_collective_functions", "work_group_scan_inclusive_add(1) == i + 1"},
};

/// tests/spirv and command_buffer_test.cpp go further.
std::map<std::string, bool> newer_verdicts(const Session &on) {
  const auto lists = [&](cl_device_info query, std::string_view name) {
    return std::ranges::count(info_list<const char *>(clGetDeviceInfo, on.device, query), name) == 1;
  };
  constexpr cl_device_info instruction_sets = 0x12B9, extensions = 0x12BA;
  const Memory word = on.zeros<cl_uint>(1);
  const CommandBuffer commands(on);
  commands.fill(word, 7, 1);
  const bool runs =
      commands.finalise() == CL_SUCCESS && commands.enqueue() == CL_SUCCESS && on.read<cl_uint>(word)[0] == 7;
  void *block = create(EXTENSION(on, clDeviceMemAllocINTEL), on.context, on.device, nullptr, 4, 0);
  return {{"cl_intel_required_subgroup_size",
           info_list<size_t>(clGetDeviceInfo, on.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL).back() == 32},
          {"cl_intel_unified_shared_memory", EXTENSION(on, clMemBlockingFreeINTEL)(on.context, block) == CL_SUCCESS},
          {"cl_khr_command_buffer", runs},
          {"cl_khr_command_buffer_mutable_dispatch", commands.update({{nullptr}}) == CL_INVALID_MUTABLE_COMMAND_KHR},
          {"cl_khr_il_program",
           creation_error(EXTENSION(on, clCreateProgramWithILKHR), on.context, "", 1) == CL_INVALID_VALUE},
          {"cl_khr_spirv_linkonce_odr", lists(extensions, "SPV_KHR_linkonce_odr")},
          {"cl_khr_spirv_no_integer_wrap_decoration", lists(extensions, "SPV_KHR_no_integer_wrap_decoration")},
          {"cl_khr_spirv_queries", lists(instruction_sets, "OpenCL.std")}};
}

std::map<std::string, bool> host_verdicts(const Session &on, cl_kernel kernel) {
  using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
  const Queue queue(create(EXTENSION(on, clCreateCommandQueueWithPropertiesKHR), on.context, on.device, nullptr));
  size_t suggested = 0;
  CHECK_CL(EXTENSION(on, clGetKernelSuggestedLocalWorkSizeKHR)(queue, kernel, 1, nullptr, &items, &suggested));
  cl_uint warp = 0;
  clGetDeviceInfo(on.device, CL_DEVICE_WARP_SIZE_NV, sizeof warp, &warp, nullptr);
  return {
      {"cl_khr_create_command_queue", info<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) == on.device},
      {"cl_khr_device_uuid", info<Uuid>(clGetDeviceInfo, on.device, CL_DEVICE_UUID_KHR) != Uuid{}},
      {"cl_khr_extended_versioning",
       info<cl_version>(clGetDeviceInfo, on.device, CL_DEVICE_NUMERIC_VERSION_KHR) == CL_MAKE_VERSION(3, 1, 0)},
      {"cl_khr_icd", info_text(clGetPlatformInfo, runnel_platform(), CL_PLATFORM_ICD_SUFFIX_KHR) == "RUNNEL"},
      {"cl_khr_suggested_local_work_size", suggested && items % suggested == 0},
      {"cl_nv_device_attribute_query", warp == 32}};
}

std::string source_of_checks() {
  std::string source = R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    global uint counter = 1000;
    kernel void run(global int *passes, global long *wides, read_write image3d_t volume, image2d_depth_t depth,
                    image2d_t in_buffer, read_write image2d_t srgb) {
      local int nears[64];
      local atomic_double reals[64];
      int i = get_local_id(0), lane = get_sub_group_local_id(), size = get_sub_group_size();
      global long *wide = wides + i;
      global int *word = (global int *)wide;
      global atomic_int *atom = (global atomic_int *)wide;
      local int *near = nears + i;
    )";
  for (const auto &[names, condition] : kernel_checks)
    source +=
        std::string("*wide = *near = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(passes++, (") + condition + "));\n";
  return source + "}";
}

Memory one_texel(const Session &on, cl_mem_object_type type, cl_image_format format, cl_mem buffer = nullptr) {
  float quarter = 0.25;
  cl_image_desc shape{type, 1, 1, 1};
  shape.buffer = buffer;
  return Memory(create(clCreateImage, on.context, buffer ? 0 : CL_MEM_COPY_HOST_PTR, &format, &shape,
                       buffer ? nullptr : &quarter));
}

} // namespace

std::vector<std::string> failing_capabilities(const Session &on) {
  const Kernel kernel = on.kernel(source_of_checks(), "run", "-cl-std=CL3.0");
  const Memory passes = on.zeros<cl_uint>(std::size(kernel_checks)), wides = on.zeros<cl_long>(items),
               quarter = on.buffer(std::vector{0.25F}),
               volume = one_texel(on, CL_MEM_OBJECT_IMAGE3D, {CL_R, CL_SIGNED_INT32}),
               depth = one_texel(on, CL_MEM_OBJECT_IMAGE2D, {CL_DEPTH, CL_FLOAT}),
               in_buffer = one_texel(on, CL_MEM_OBJECT_IMAGE2D, {CL_R, CL_FLOAT}, quarter),
               srgb = one_texel(on, CL_MEM_OBJECT_IMAGE2D, {CL_sRGBA, CL_UNORM_INT8});
  on.run(kernel, {{items}, {items}}, passes, wides, volume, depth, in_buffer, srgb);
  std::map<std::string, bool> verdicts = host_verdicts(on, kernel);
  verdicts.merge(newer_verdicts(on));
  for (size_t index = 0; const cl_uint count : on.read<cl_uint>(passes)) {
    std::istringstream names(kernel_checks[index++].first);
    for (std::string name; names >> name;) verdicts[name] = count == items;
  }
  std::vector<std::string> failing;
  for (const cl_device_info list : {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES})
    for (const cl_name_version &reported : info_list<cl_name_version>(clGetDeviceInfo, on.device, list)) {
      if (!verdicts.contains(reported.name)) throw std::runtime_error(std::string(reported.name) + " has no check");
      if (!verdicts[reported.name]) failing.emplace_back(reported.name);
    }
  return failing;
}

} // namespace runnel::test
