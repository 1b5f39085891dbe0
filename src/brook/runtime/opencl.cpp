#include "opencl.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <cstring>
#include <filesystem>
#include <utility>
#include <vector>

namespace brook::detail {
namespace {

// Not a string, because streams may be used after the thread's destructors have run.
thread_local char last_reason[512];

cl_platform_id installed_platform() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return nullptr;
  std::vector<cl_platform_id> platforms(count);
  if (clGetPlatformIDs(count, platforms.data(), nullptr) != CL_SUCCESS) return nullptr;
  for (cl_platform_id platform : platforms) {
    char name[64] = {};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, nullptr);
    if (std::strcmp(name, "Runnel") == 0) return platform;
  }
  return nullptr;
}

/// Opens the driver that lies beside this library, as an ICD loader would.
cl_platform_id neighbouring_platform() {
  Dl_info self = {};
  if (!dladdr(reinterpret_cast<void *>(&find_platform), &self)) return nullptr;
  std::error_code ignored;
  const auto path = std::filesystem::canonical(self.dli_fname, ignored).replace_filename("librunnel.so");
  void *driver = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto list =
      reinterpret_cast<decltype(&clGetPlatformIDs)>(driver ? dlsym(driver, "clIcdGetPlatformIDsKHR") : nullptr);
  cl_platform_id platform = nullptr;
  return list && list(1, &platform, nullptr) == CL_SUCCESS ? platform : nullptr;
}

} // namespace

void CL_CALLBACK note_reason(const char *reason, const void *, size_t, void *) {
  std::snprintf(last_reason, sizeof last_reason, "%s", reason);
}

void check(cl_int status, const char *action) {
  if (status == CL_SUCCESS) return;
  const std::string reason = *last_reason ? last_reason : fmt::format("OpenCL error {}", status);
  *last_reason = 0;
  fail(status, "cannot {}: {}", action, reason);
}

cl_platform_id find_platform() {
  // Tools such as `runnel record` steer the loader through these.
  const bool is_steered = getenv("OCL_ICD_VENDORS") || getenv("OCL_ICD_FILENAMES") || getenv("OPENCL_LAYERS");
  auto first = neighbouring_platform, second = installed_platform;
  if (is_steered) std::swap(first, second);
  cl_platform_id platform = first();
  return platform ? platform : second();
}

} // namespace brook::detail
