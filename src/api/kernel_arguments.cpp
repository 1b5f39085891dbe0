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

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  return guard(__func__, [&] {
    auto &k = lookup<Kernel>(kernel);
    const ArgumentInfo &argument = argument_of(k, index);
    switch (argument.kind) {
    case ArgumentKind::Value:
      require_value(argument, value);
      require_size(argument, size, argument.size);
      return k.set_value(index, value);
    case ArgumentKind::Buffer: {
      auto *buffer = handle_at<cl_mem>(argument, size, value);
      return k.set_memory(index, buffer ? &lookup<Buffer>(buffer, k.context()) : nullptr);
    }
    case ArgumentKind::Local:
      require(!value, CL_INVALID_ARG_VALUE, "local argument '{}' takes a size and no value", argument.name);
      require(size > 0, CL_INVALID_ARG_SIZE, "the size of local argument '{}' is 0", argument.name);
      return k.set_local_size(index, size);
    case ArgumentKind::Image:
      require_value(argument, value);
      return k.set_memory(index, &checked_image(k, argument, handle_at<cl_mem>(argument, size, value)));
    case ArgumentKind::Sampler:
      return k.set_sampler(index, lookup<Sampler>(handle_at<cl_sampler>(argument, size, value)).bits());
    }
  });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer) {
  return guard(__func__, [&] {
    auto &k = lookup<Kernel>(kernel);
    const ArgumentInfo &argument = argument_of(k, index);
    require(argument.kind == ArgumentKind::Buffer, CL_INVALID_ARG_VALUE,
            "argument '{}' is not a global or constant pointer", argument.name);
    k.set_svm_pointer(index, pointer);
  });
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value) {
  return guard(__func__, [&] {
    auto &k = lookup<Kernel>(kernel);
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
      require(size % sizeof(void *) == 0 && (value || !size), CL_INVALID_VALUE, "the value is not a list of pointers");
      if (size) k.allow_indirect_svm();
    } else if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
      require(value && size == sizeof(cl_bool), CL_INVALID_VALUE, "the value is not a cl_bool");
      if (!*static_cast<const cl_bool *>(value)) return;
      const auto has_it = [](const Ref<Device> &device) {
        return device->info().svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
      };
      require(std::ranges::any_of(k.context().devices(), has_it), CL_INVALID_OPERATION,
              "no device of the context has system SVM");
      k.allow_indirect_svm();
    } else {
      unknown_query(name);
    }
  });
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
