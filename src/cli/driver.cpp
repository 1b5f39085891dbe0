#include "driver.h"

#include "capture/compare/worker.h"
#include "support/files.h"

#include <dlfcn.h>

#include <cstdlib>

namespace runnel::cli {

std::filesystem::path own_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::string driver_path() { return installed_file("librunnel.so"); }

void lend_loader() {
  const std::filesystem::path folder = own_prefix() / "lib/runnel";
  if (!std::filesystem::exists(folder / "libOpenCL.so.1") || dlopen("libOpenCL.so.1", RTLD_LAZY)) return;
  const char *before = std::getenv("LD_LIBRARY_PATH");
  setenv("LD_LIBRARY_PATH", (before && *before ? before + (':' + folder.string()) : folder.string()).c_str(), 1);
}

void select_driver() {
  lend_loader();
  // No .icd file is needed, so the folders may be moved.
  for (const auto &[name, value] : capture::environment_for(driver_path(), {})) setenv(name.c_str(), value.c_str(), 1);
  // Without it, DPC++'s runtime lists no OpenCL platform but Intel's.
  setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", 0);
}

} // namespace runnel::cli
