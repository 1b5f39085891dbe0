#include "api/commands.h"
#include "api/guard.h"
#include "api/info.h"
#include "runtime/kernel.h"
#include "runtime/sampler.h"

#include <algorithm>

using compiler::ArgumentInfo;
using compiler::ArgumentKind;

namespace {

const ArgumentInfo &argument_of(const Kernel &kernel, cl_uint index) {
  const compiler::KernelInfo &info = kernel.info();
  require(index < info.arguments.size(), CL_INVALID_ARG_INDEX, "kernel '{}' has {} arguments, so none with index {}",
          info.name, info.arguments.size(), index);
  return info.arguments[index];
}

void require_size(const ArgumentInfo &argument, size_t size, size_t expected) {
  require(size == expected, CL_INVALID_ARG_SIZE, "argument '{}' ({}) takes {} bytes, not {}", argument.name,
          argument.type_name, expected, size);
}

void require_value(const ArgumentInfo &argument, const void *value) {
  require(value, CL_INVALID_ARG_VALUE, "the value of argument '{}' is null", argument.name);
}

/// The handle at `value`, which need not be aligned.
template <class HandleType> HandleType handle_at(const ArgumentInfo &argument, size_t size, const void *value) {
  require_size(argument, size, sizeof(void *));
  HandleType handle = nullptr;
  if (value) std::memcpy(static_cast<void *>(&handle), value, size);
  return handle;
}

Memory &checked_image(const Kernel &kernel, const ArgumentInfo &argument, cl_mem handle) {
  auto &image = lookup<Memory>(handle, kernel.context());
  require(image.type() != CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT, "argument '{}' takes an image, not a buffer",
          argument.name);
  const cl_kernel_arg_access_qualifier access = argument.access_qualifier;
  require(!(access == CL_KERNEL_ARG_ACCESS_READ_ONLY && (image.flags() & CL_MEM_WRITE_ONLY)) &&
              !(access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && (image.flags() & CL_MEM_READ_ONLY)),
          CL_INVALID_ARG_VALUE, "the image's flags forbid the access that argument '{}' declares", argument.name);
  return image;
}

/// A binary or a linked program does not record how it was compiled, so it always does.
bool offers_argument_info(const Program &program) {
  return program.origin() != Program::Origin::Source ||
         std::ranges::any_of(program.devices(), [&](const Ref<Device> &device) {
           return program.build_on(*device).options.find("-cl-kernel-arg-info") != std::string::npos;
         });
}

} // namespace

void api::set_argument(Kernel &kernel, cl_uint index, size_t size, const void *value) {
  const ArgumentInfo &argument = argument_of(kernel, index);
  switch (argument.kind) {
  case ArgumentKind::Value:
    require_value(argument, value);
    require_size(argument, size, argument.size);
    return kernel.set_value(index, value);
  case ArgumentKind::Buffer: {
    auto *buffer = handle_at<cl_mem>(argument, size, value);
    return kernel.set_memory(index, buffer ? &lookup<Buffer>(buffer, kernel.context()) : nullptr);
  }
  case ArgumentKind::Local:
    require(!value, CL_INVALID_ARG_VALUE, "local argument '{}' takes a size and no value", argument.name);
    return kernel.set_local_size(index, size);
  case ArgumentKind::Image:
    require_value(argument, value);
    return kernel.set_memory(index, &checked_image(kernel, argument, handle_at<cl_mem>(argument, size, value)));
  case ArgumentKind::Sampler:
    return kernel.set_sampler(index, lookup<Sampler>(handle_at<cl_sampler>(argument, size, value)).bits());
  }
}

void api::set_pointer_argument(Kernel &kernel, cl_uint index, const void *pointer) {
  const ArgumentInfo &argument = argument_of(kernel, index);
  require(argument.kind == ArgumentKind::Buffer, CL_INVALID_ARG_VALUE,
          "argument '{}' is not a global or constant pointer", argument.name);
  kernel.set_svm_pointer(index, pointer);
}

void api::set_exec_info(Kernel &kernel, cl_kernel_exec_info name, size_t size, const void *value) {
  const auto truth = [&] {
    require(value && size == sizeof(cl_bool), CL_INVALID_VALUE, "the value is not a cl_bool");
    return *static_cast<const cl_bool *>(value) != CL_FALSE;
  };
  const auto has_system_svm = [](const Ref<Device> &device) {
    return device->info().svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
  };
  switch (name) {
  case CL_KERNEL_EXEC_INFO_SVM_PTRS:
  case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    require(size % sizeof(void *) == 0 && (value || !size), CL_INVALID_VALUE, "the value is not a list of pointers");
    if (size) kernel.allow_indirect(Kernel::Reach::System);
    return;
  case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
  case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
  case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
    if (truth()) kernel.allow_indirect(Kernel::Reach::Blocks);
    return;
  case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    if (!truth()) return;
    require(std::ranges::any_of(kernel.context().devices(), has_system_svm), CL_INVALID_OPERATION,
            "no device of the context has system SVM");
    return kernel.allow_indirect(Kernel::Reach::System);
  default: unknown_query(name);
  }
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  return guard(__func__, [&] { set_argument(lookup<Kernel>(kernel), index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer) {
  return guard(__func__, [&] { set_pointer_argument(lookup<Kernel>(kernel), index, pointer); });
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value) {
  return guard(__func__, [&] { set_exec_info(lookup<Kernel>(kernel), name, size, value); });
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size, void *value,
                          size_t *size_ret) {
  return guard(__func__, [&] {
    const Kernel &subject = lookup<Kernel>(kernel);
    const ArgumentInfo &argument = argument_of(subject, index);
    require(offers_argument_info(subject.program()), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was built without -cl-kernel-arg-info");
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return reply.value<cl_uint>(argument.address_qualifier);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return reply.value<cl_uint>(argument.access_qualifier);
    case CL_KERNEL_ARG_TYPE_NAME: return reply.text(argument.type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return reply.value<cl_bitfield>(argument.type_qualifier);
    case CL_KERNEL_ARG_NAME: return reply.text(argument.name);
    default: unknown_query(name);
    }
  });
}
