#include "runtime/kernel.h"

#include "api/guard.h"
#include "api/info.h"
#include "api/sub_groups.h"

#include <CL/cl_ext.h>

namespace {

/// Null stands for the device of a program that has only one.
const Device &device_of(const Kernel &kernel, cl_device_id handle) {
  const auto devices = kernel.program().devices();
  if (!handle && devices.size() == 1) return *devices.front();
  const auto &device = lookup<Device>(handle);
  for (const Device *candidate = &device; candidate; candidate = candidate->parent())
    if (kernel.program().has(*candidate)) return device;
  fail(CL_INVALID_DEVICE, "the device is not one of the kernel's");
}

void require_sizes(size_t bytes, const void *sizes) {
  require(sizes && bytes % sizeof(size_t) == 0 && bytes > 0 && bytes <= sizeof(Size3), CL_INVALID_VALUE,
          "a local size takes one to three size_t values, not {} bytes", sizes ? bytes : 0);
}

size_t group_size_of(size_t input_size, const void *input) {
  require_sizes(input_size, input);
  Size3 local{1, 1, 1};
  std::memcpy(local.data(), input, input_size);
  return volume(local);
}

/// A local size of exactly `count` sub-groups, or zeros.
Size3 local_size_for_sub_groups(const Kernel &kernel, const Device &device, size_t count, size_t dimensions) {
  const size_t width = sub_group_size(kernel, device);
  const Size3 &required = kernel.info(device).required_local_size;
  if (required[0]) {
    const bool fits = std::all_of(required.begin() + dimensions, required.end(), [](size_t n) { return n == 1; });
    return fits && (volume(required) + width - 1) / width == count ? required : Size3{};
  }
  return count > 0 && count <= kernel.on(device)->advised_group_size() / width ? Size3{count * width, 1, 1} : Size3{};
}

} // namespace

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    auto &p = lookup<Program>(program);
    require(name, CL_INVALID_VALUE, "the kernel's name is null");
    return to_user(make_ref<Kernel>(p, name));
  });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count) {
  return guard(__func__, [&] {
    auto &p = lookup<Program>(program);
    const std::vector<std::string> names = p.kernel_names();
    if (kernels) {
      require(capacity >= names.size(), CL_INVALID_VALUE, "the program has {} kernels, but there is room for {}",
              names.size(), capacity);
      std::vector<Ref<Kernel>> made;
      made.reserve(names.size());
      for (const std::string &name : names) made.push_back(make_ref<Kernel>(p, name));
      for (Ref<Kernel> &kernel : made) {
        if (observer) observer->created("clCreateKernelsInProgram", *kernel);
        *kernels++ = to_user(std::move(kernel));
      }
    }
    if (count) *count = names.size();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] { return to_user(lookup<Kernel>(kernel).clone()); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retain<Kernel>(__func__, kernel); }

cl_int clReleaseKernel(cl_kernel kernel) { return release<Kernel>(__func__, kernel); }

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t size, void *value, size_t *size_ret) {
  return guard(__func__, [&] {
    const auto &k = lookup<Kernel>(kernel);
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return reply.text(k.info().name);
    case CL_KERNEL_NUM_ARGS: return reply.value<cl_uint>(k.info().arguments.size());
    case CL_KERNEL_REFERENCE_COUNT: return reply.value<cl_uint>(k.user_references());
    case CL_KERNEL_CONTEXT: return reply.value<cl_context>(&k.context());
    case CL_KERNEL_PROGRAM: return reply.value<cl_program>(&k.program());
    case CL_KERNEL_ATTRIBUTES: return reply.text(k.info().attributes);
    default: unknown_query(name);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                                void *value, size_t *size_ret) {
  return guard(__func__, [&] {
    const auto &k = lookup<Kernel>(kernel);
    const Device &d = device_of(k, device);
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return reply.value<size_t>(k.on(d)->advised_group_size());
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return reply.list<size_t>(k.info(d).required_local_size);
    case CL_KERNEL_LOCAL_MEM_SIZE: return reply.value<cl_ulong>(k.local_bytes(d));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return reply.value<size_t>(k.on(d)->advised_group_multiple().value_or(d.info().preferred_group_multiple));
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
      return reply.value<cl_ulong>(0); // Spills go to the stack, which is not set aside.
    case CL_KERNEL_PRIVATE_MEM_SIZE: return reply.value<cl_ulong>(k.info(d).private_bytes);
    default: unknown_query(name);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name, size_t input_size,
                               const void *input, size_t size, void *value, size_t *size_ret) {
  return guard(__func__, [&] {
    const auto &k = lookup<Kernel>(kernel);
    const Device &d = device_of(k, device);
    const size_t width = sub_group_size(k, d);
    const InfoReply reply(size, value, size_ret);
    const auto sub_groups_in = [&](size_t items) { reply.value<size_t>((items + width - 1) / width); };
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: require_sizes(input_size, input); return reply.value<size_t>(width);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return sub_groups_in(group_size_of(input_size, input));
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return sub_groups_in(k.on(d)->advised_group_size());
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return reply.value<size_t>(compiler::required_sub_group_size(k.info(d)));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return reply.value<size_t>(compiler::required_sub_group_count(k.info(d)));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      require(input && input_size == sizeof(size_t), CL_INVALID_VALUE, "the input must be one size_t");
      if (value) require_sizes(size, value);
      const size_t dimensions = value ? size / sizeof(size_t) : 3;
      const Size3 local = local_size_for_sub_groups(k, d, *static_cast<const size_t *>(input), dimensions);
      return reply.list<size_t>(std::span(local).first(dimensions));
    }
    default: unknown_query(name);
    }
  });
}

cl_int clGetKernelSubGroupInfoKHR(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                                  size_t input_size, const void *input, size_t size, void *value, size_t *size_ret) {
  return clGetKernelSubGroupInfo(kernel, device, name, input_size, input, size, value, size_ret);
}
