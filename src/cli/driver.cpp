#include "driver.h"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace runnel::cli {

std::string driver_path() {
  const auto library = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/librunnel.so";
  if (!std::filesystem::exists(library)) throw std::runtime_error("the driver is missing: " + library.string());
  return library;
}

void select_driver() {
  const std::string library = driver_path();
  // No .icd file is needed, so the folders may be moved. ocl-icd takes a library in the first variable. Khronos's
  // loader finds no folder there, and so no other driver, and takes the library in the second.
  setenv("OCL_ICD_VENDORS", library.c_str(), 1);
  setenv("OCL_ICD_FILENAMES", library.c_str(), 1);
}

} // namespace runnel::cli
