#pragma once

#include "probe.h"
#include "report.h"

namespace runnel::cli::doctor {

/// The libOpenCL.so.1 that a program would get. Each kind has its own variables, which are found as text in its file.
struct Loader {
  std::string path; ///< Empty if there is none that works.
  std::string vendors_folder = "/etc/OpenCL/vendors";
  bool reads_vendors = true;    ///< OCL_ICD_VENDORS.
  bool reads_file_names = true; ///< OCL_ICD_FILENAMES.
  bool is_ocl_icd = true;       ///< Reads OPENCL_VENDOR_PATH, and takes a file in OCL_ICD_VENDORS.
};

Loader examine_loader(Report &report, double seconds);
/// Work for a probe: the platforms that a program gets.
void list_through_loader(Probe &probe);

/// A driver that the loader is told to load.
struct Registration {
  std::string origin; ///< The path of a vendor file, or the name of a variable.
  std::string library;
  bool has_stray_characters = false; ///< Around the library's name.

  /// A remedy's last resort.
  std::string removal() const;
};

/// Reports on the loader's variables and the vendor files.
std::vector<Registration> find_registrations(Report &report, const Loader &loader);

} // namespace runnel::cli::doctor
