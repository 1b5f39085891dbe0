#include "icd.h"

#include <dlfcn.h>

#include <cstring>

namespace runnel::cli::icd {
namespace {

std::string text_from(auto get, auto object, cl_uint query) {
  size_t size = 0;
  check(get(object, query, 0, nullptr, &size));
  std::string value(size, '\0');
  check(get(object, query, size, value.data(), nullptr));
  value.resize(std::strlen(value.c_str()));
  return value;
}

} // namespace

std::vector<cl_platform_id> platforms_of_driver(const std::string &library) {
  void *driver = dlopen(library.c_str(), RTLD_LAZY); // As loaders do.
  if (!driver) throw Error(CL_INVALID_PLATFORM, dlerror());
  const auto find = reinterpret_cast<void *(*)(const char *)>(dlsym(driver, "clGetExtensionFunctionAddress"));
  void *list = find ? find("clIcdGetPlatformIDsKHR") : nullptr;
  require(list, CL_INVALID_PLATFORM, "it is not an OpenCL driver");
  return platforms_from(reinterpret_cast<decltype(&clGetPlatformIDs)>(list));
}

std::vector<cl_platform_id> platforms_from(decltype(&clGetPlatformIDs) list) {
  cl_uint count = 0;
  if (const cl_int status = list(0, nullptr, &count); status != CL_PLATFORM_NOT_FOUND_KHR) check(status);
  std::vector<cl_platform_id> platforms(count);
  if (count) check(list(count, platforms.data(), nullptr));
  return platforms;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  const auto list = calls_of(platform).clGetDeviceIDs;
  cl_uint count = 0;
  const cl_int status = list(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND) return {};
  check(status);
  std::vector<cl_device_id> devices(count);
  if (count) check(list(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
  return devices;
}

std::string text(cl_platform_id platform, cl_platform_info query) {
  return text_from(calls_of(platform).clGetPlatformInfo, platform, query);
}

std::string text(cl_device_id device, cl_device_info query) {
  return text_from(calls_of(device).clGetDeviceInfo, device, query);
}

} // namespace runnel::cli::icd
