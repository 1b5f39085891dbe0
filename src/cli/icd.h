#pragma once

#include "support/error.h"

#include <CL/cl_icd.h>

#include <vector>

/// OpenCL without an ICD loader. `runnel` links none, so that it starts where none is installed.
namespace runnel::cli::icd {

/// Loads a driver into this process. Throws the reason if that fails.
std::vector<cl_platform_id> platforms_of_driver(const std::string &library);
/// `list` is a loader's clGetPlatformIDs, or its like in a driver.
std::vector<cl_platform_id> platforms_from(decltype(&clGetPlatformIDs) list);
std::vector<cl_device_id> devices_of(cl_platform_id platform);

/// Every object starts with its driver's entry points.
inline const cl_icd_dispatch &calls_of(const void *object) { return **static_cast<cl_icd_dispatch *const *>(object); }

inline void check(cl_int status) { require(status == CL_SUCCESS, status, "the driver answered with error {}", status); }

std::string text(cl_platform_id platform, cl_platform_info query);
std::string text(cl_device_id device, cl_device_info query);

template <class T> T number(cl_device_id device, cl_device_info query) {
  T value{};
  check(calls_of(device).clGetDeviceInfo(device, query, sizeof value, &value, nullptr));
  return value;
}

} // namespace runnel::cli::icd
