#include "driver.h"

#include "support/files.h"

#include <cstdlib>

namespace runnel::cli {

std::filesystem::path own_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::string driver_path() { return installed_file("librunnel.so"); }

void select_driver() {
  const std::string library = driver_path();
  // No .icd file is needed, so the folders may be moved. ocl-icd takes a library in the first variable. Khronos's
  // loader finds no folder there, and so no other driver, and takes the library in the second.
  setenv("OCL_ICD_VENDORS", library.c_str(), 1);
  setenv("OCL_ICD_FILENAMES", library.c_str(), 1);
}

} // namespace runnel::cli
