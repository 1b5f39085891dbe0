#pragma once

#include "common/harness.h"

#include <CL/cl_ext.h>

namespace runnel::test {

template <class Function> Function *extension_function(cl_device_id device, const char *name) {
  void *address =
      clGetExtensionFunctionAddressForPlatform(info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM), name);
  if (!address) throw std::runtime_error(std::string(name) + " is missing");
  return reinterpret_cast<Function *>(address);
}
/// One that the headers declare as the driver has it.
#define EXTENSION(session, name) ::runnel::test::extension_function<decltype(name)>((session).device, #name)

/// A mutable command buffer, through version 0.9.8 of the extension.
class CommandBuffer {
public:
  struct Update {
    cl_mutable_command_khr command;
    cl_uint argument_count = 0, pointer_count = 0, info_count = 0, dimensions = 0;
    const cl_mutable_dispatch_arg_khr *arguments = nullptr, *pointers = nullptr;
    const void *infos = nullptr;
    const size_t *offset = nullptr, *global = nullptr, *local = nullptr;
  };

  explicit CommandBuffer(const Session &on) : device_(on.device) {
    constexpr cl_properties properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    using Create = cl_command_buffer_khr(cl_uint, const cl_command_queue *, const cl_properties *, cl_int *);
    handle_ =
        create(extension_function<Create>(device_, "clCreateCommandBufferKHR"), 1, on.queue.address(), properties);
  }
  CommandBuffer(const CommandBuffer &) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the constructor has found the extension.
  ~CommandBuffer() { call("clReleaseCommandBufferKHR", handle_); }

  cl_mutable_command_khr launch(cl_kernel kernel, size_t items) const {
    cl_mutable_command_khr command = nullptr;
    CHECK_CL(call("clCommandNDRangeKernelKHR", handle_, none, none, kernel, 1U, none, &items, none, 0U, none, none,
                  &command));
    return command;
  }
  void fill(cl_mem buffer, cl_uint value, size_t count) const {
    CHECK_CL(call("clCommandFillBufferKHR", handle_, none, none, buffer, &value, sizeof value, size_t{0},
                  count * sizeof value, 0U, none, none, none));
  }
  void copy(cl_mem from, cl_mem to, size_t bytes) const {
    CHECK_CL(call("clCommandCopyBufferKHR", handle_, none, none, from, to, size_t{0}, size_t{0}, bytes, 0U, none, none,
                  none));
  }
  cl_int finalise() const { return call("clFinalizeCommandBufferKHR", handle_); }
  cl_int enqueue(const std::vector<cl_event> &waits = {}, cl_event *event = nullptr) const {
    return call("clEnqueueCommandBufferKHR", 0U, none, handle_, static_cast<cl_uint>(waits.size()),
                waits.empty() ? nullptr : waits.data(), event);
  }
  cl_int update(const std::vector<Update> &updates) const {
    const std::vector<cl_uint> types(updates.size());
    std::vector<const void *> list(updates.size());
    for (size_t index = 0; index < list.size(); ++index) list[index] = &updates[index];
    return call("clUpdateMutableCommandsKHR", handle_, static_cast<cl_uint>(list.size()), types.data(), list.data());
  }
  cl_int set_argument(cl_mutable_command_khr command, cl_uint index, const auto &value) const {
    const cl_mutable_dispatch_arg_khr argument{index, sizeof value, static_cast<const void *>(&value)};
    return update({{.command = command, .argument_count = 1, .arguments = &argument}});
  }

private:
  static constexpr void *none = nullptr;
  template <class... Args> cl_int call(const char *name, Args... args) const {
    return extension_function<cl_int(Args...)>(device_, name)(args...);
  }

  cl_device_id device_;
  cl_command_buffer_khr handle_;
};

} // namespace runnel::test
