#include "api/platform.h"

#include "api/dispatch.h"
#include "api/extension_functions.h"
#include "api/guard.h"
#include "api/info.h"
#include "devices/check/checked_device.h"
#include "devices/cpu/cpu_device.h"
#include "devices/cuda/cuda_device.h"
#include "protocol/capabilities.h"
#include "support/log.h"
#include "support/settings.h"

#include <CL/cl_ext.h>

#include <algorithm>

#define EXPORTED __attribute__((visibility("default")))

namespace runnel::api {
namespace {

Device &cpu_device() {
  static const Ref<Device> device = check::wrap_if_asked(cpu::make_device());
  return *device;
}

/// Looking for them starts CUDA, so only a request that may take one comes here.
const std::vector<Ref<Device>> &gpu_devices() {
  static const std::vector<Ref<Device>> devices = cuda::make_devices();
  return devices;
}

/// The kinds of hardware that the platform shows. The checker is the CPU device's alone.
cl_device_type shown_hardware() {
  static const cl_device_type shown = []() -> cl_device_type {
    const std::string_view wanted = settings::devices.text();
    if (wanted == "cpu" || settings::check.enabled()) return CL_DEVICE_TYPE_CPU;
    if (wanted == "gpu") return CL_DEVICE_TYPE_GPU;
    if (!wanted.empty() && wanted != "all")
      warn("ignoring {}={}, which is not one of {}", settings::devices.name, wanted, settings::devices.values);
    return CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;
  }();
  return shown;
}

std::vector<cl_name_version> platform_extensions() {
  std::vector<cl_name_version> extensions;
  std::ranges::copy_if(common_capabilities(), std::back_inserter(extensions),
                       [](const cl_name_version &each) { return std::string_view(each.name).starts_with("cl_"); });
  return extensions;
}

void *extension_function(const char *name) {
  const ExtensionFunction functions[] = {EXTENSION_FUNCTION(clIcdGetPlatformIDsKHR),
                                         EXTENSION_FUNCTION(clGetPlatformInfo),
                                         EXTENSION_FUNCTION(clCreateCommandQueueWithPropertiesKHR),
                                         EXTENSION_FUNCTION(clGetKernelSubGroupInfoKHR),
                                         EXTENSION_FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR),
                                         {"clCreateProgramWithILKHR", clCreateProgramWithIL}};
  for (const ExtensionFunctions list :
       {ExtensionFunctions(functions), unified_memory_functions(), command_buffer_functions(), recording_functions()})
    for (const auto &[known, address] : list)
      if (name && known == name) return address;
  return nullptr;
}

} // namespace

cl_platform_id the_platform() {
  static _cl_platform_id platform{{Handle::dispatch_table = dispatch_table(), ObjectKind::Platform}};
  return &platform;
}

void require_platform(cl_platform_id platform) {
  require(!platform || platform == the_platform(), CL_INVALID_PLATFORM, "{} is not Runnel's platform",
          static_cast<void *>(platform));
}

std::vector<Ref<Device>> devices_of_type(cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type && !(type & ~known)), CL_INVALID_DEVICE_TYPE,
          "{:#x} is not a device type", type);
  std::vector<Ref<Device>> found;
  // A program that is being checked gets the CPU for the GPU that it asks for.
  const cl_device_type cpu_types =
      cpu_device().info().type | CL_DEVICE_TYPE_DEFAULT | (settings::check.enabled() ? CL_DEVICE_TYPE_GPU : 0);
  if (shown_hardware() & CL_DEVICE_TYPE_CPU && type & cpu_types) found.emplace_back(cpu_device());
  const bool wants_default = type & CL_DEVICE_TYPE_DEFAULT && found.empty();
  if (shown_hardware() & CL_DEVICE_TYPE_GPU && (type & CL_DEVICE_TYPE_GPU || wants_default))
    for (const Ref<Device> &device : gpu_devices())
      if (type & CL_DEVICE_TYPE_GPU || found.empty()) found.push_back(device);
  require(!found.empty(), CL_DEVICE_NOT_FOUND, "there is no device of type {:#x}", type);
  return found;
}

std::vector<Ref<Device>> device_list(cl_uint count, const cl_device_id *devices) {
  require(count && devices, CL_INVALID_VALUE, "the device list is {}, and its length is {}", devices ? "given" : "null",
          count);
  std::vector<Ref<Device>> list;
  for (cl_device_id handle : std::span(devices, count)) {
    auto &device = lookup<Device>(handle);
    if (!std::ranges::count(list, &device, &Ref<Device>::get)) list.emplace_back(device);
  }
  return list;
}

std::vector<cl_device_id> handles_of(std::span<const Ref<Device>> devices) {
  std::vector<cl_device_id> handles(devices.size());
  std::ranges::transform(devices, handles.begin(), &Device::handle);
  return handles;
}

std::string joined_names(std::span<const cl_name_version> extensions) {
  std::string names;
  for (const cl_name_version &extension : extensions) names.append(names.empty() ? "" : " ").append(extension.name);
  return names;
}

} // namespace runnel::api

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  return guard(__func__, [&] {
    require(platforms ? capacity > 0 : count != nullptr, CL_INVALID_VALUE, "there is no room for an answer");
    if (platforms) *platforms = the_platform();
    if (count) *count = 1;
  });
}

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  return clGetPlatformIDs(capacity, platforms, count);
}

EXPORTED cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                                  size_t *size_ret) {
  return guard(__func__, [&] {
    require_platform(platform);
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_PLATFORM_PROFILE: return reply.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return reply.text("OpenCL 3.1 Runnel " RUNNEL_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION: return reply.value<cl_version>(opencl_version);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return reply.text("Runnel");
    case CL_PLATFORM_EXTENSIONS: return reply.text(joined_names(platform_extensions()));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return reply.list<cl_name_version>(platform_extensions());
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply.value<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return reply.text("RUNNEL");
    default: unknown_query(name);
    }
  });
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name) { return extension_function(name); }

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
  return platform == the_platform() ? extension_function(name) : nullptr;
}

// The compiler holds nothing between builds, so there is nothing to unload.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return guard(__func__, [&] { require_platform(platform); });
}
