#include "loader.h"

#include "../driver.h"
#include "../icd.h"
#include "capture/compare/worker.h"

#include <dlfcn.h>

#include <cstring>
#include <set>
#include <sstream>

namespace runnel::cli::doctor {
namespace {

namespace fs = std::filesystem;

constexpr const char *loader_name = "libOpenCL.so.1";

void *entry_of_loader() {
  // The programs of a conda environment use its loader, and not the system's.
  const bool is_in_conda = fs::exists(own_prefix() / "conda-meta") && fs::exists(own_prefix() / "lib" / loader_name);
  void *loader = dlopen(is_in_conda ? (own_prefix() / "lib" / loader_name).c_str() : loader_name, RTLD_LAZY);
  void *entry = loader ? dlsym(loader, "clGetPlatformIDs") : nullptr;
  if (!entry) throw Error(CL_INVALID_PLATFORM, dlerror());
  return entry;
}

std::vector<std::string> paths_in(const char *name) {
  std::istringstream list(variable(name));
  std::vector<std::string> paths;
  for (std::string path; std::getline(list, path, ':');)
    if (!path.empty()) paths.push_back(path);
  return paths;
}

/// Conda's loader, for one, has its own folder compiled in.
std::optional<std::string> vendors_folder_in(const std::string &code) {
  const size_t tail = code.find("/OpenCL/vendors");
  if (tail == code.npos) return std::nullopt;
  std::string folder = code.c_str() + code.rfind('\0', tail) + 1;
  if (folder.ends_with('/')) folder.pop_back();
  return folder;
}

void report_no_loader(Report &report, const Outcome &outcome) {
  const std::string install = "install Debian's or Ubuntu's ocl-icd-libopencl1, or ocl-icd elsewhere";
  if (!outcome.reason.starts_with(fmt::format("{}: cannot open", loader_name)))
    return report.problem(fmt::format("the loader, {}, is broken: {}", loader_name, outcome.reason),
                          "take that copy off LD_LIBRARY_PATH, or " + install);
  const std::string finding = fmt::format("there is no loader ({}), so OpenCL programs do not start", loader_name);
  if (fs::exists(own_prefix() / "lib/runnel" / loader_name))
    report.warning(finding + ", unless they bring one as PyOpenCL does",
                   "start them with `runnel run --`, which lends them one, or " + install);
  else
    report.problem(finding, install);
}

class Search {
public:
  Search(Report &report, const Loader &loader) : report_(report), loader_(loader) {}

  std::vector<Registration> run() {
    const std::string moved = heeded("OPENCL_VENDOR_PATH", loader_.is_ocl_icd);
    const std::string chosen = heeded("OCL_ICD_VENDORS", loader_.reads_vendors);
    const std::string usual = moved.empty() ? loader_.vendors_folder : moved;
    if (!chosen.empty())
      follow("OCL_ICD_VENDORS", chosen, usual, loader_.is_ocl_icd);
    else if (!moved.empty())
      follow("OPENCL_VENDOR_PATH", moved, loader_.vendors_folder, false);
    else
      read_folder(usual);
    if (!is_bridged() && !heeded("OCL_ICD_FILENAMES", loader_.reads_file_names).empty())
      for (const std::string &library : paths_in("OCL_ICD_FILENAMES")) found_.push_back({"OCL_ICD_FILENAMES", library});
    for (const std::string &layer : paths_in("OPENCL_LAYERS"))
      if (layer.find('/') != layer.npos && !exists(layer))
        report_.warning(fmt::format("OPENCL_LAYERS names {}, which does not exist", layer), "unset OPENCL_LAYERS");
    return found_;
  }

private:
  static bool exists(const fs::path &path) { return access(path.c_str(), F_OK) == 0; }
  /// As under `runnel run`, where any loader takes a library from OCL_ICD_VENDORS.
  static bool is_bridged() { return variable("OCL_ICD_FILENAMES").ends_with(capture::bridge_name); }

  std::string heeded(const char *name, bool is_read) {
    if (is_read || variable(name).empty()) return variable(name);
    report_.warning(fmt::format("{} is set, and this loader does not read it", name),
                    fmt::format("unset it, and put a vendor file in {}", loader_.vendors_folder));
    return "";
  }

  void follow(const char *name, const std::string &value, const fs::path &usual, bool takes_files) {
    report_.note(fmt::format("{}={} takes the place of {}", name, value, usual.string()));
    const bool is_bare = value.find('/') == value.npos;
    std::error_code ignored;
    if (fs::is_directory(value, ignored))
      read_folder(value);
    else if (takes_files && is_bare && value.ends_with(".icd") && exists(usual / value))
      read_vendor_file(usual / value);
    else if (!exists(value) && !(takes_files && is_bare && value.find(".so") != value.npos))
      report_.problem(fmt::format("{} names {}, which does not exist", name, value),
                      fmt::format("unset {}, or set it to one folder of .icd files", name));
    else if (takes_files && value.ends_with(".icd"))
      read_vendor_file(value);
    else if (takes_files || is_bridged())
      found_.push_back({name, value});
    else
      report_.problem(fmt::format("{} names a file, and this loader wants a folder", name),
                      "name a folder of .icd files");
  }

  void read_folder(const fs::path &folder) {
    std::error_code error;
    const std::set<fs::path> files(fs::directory_iterator(folder, error), {});
    if (error && error != std::errc::no_such_file_or_directory)
      return report_.problem(fmt::format("{} cannot be read: {}", folder.string(), error.message()),
                             "sudo chmod a+rx " + shell_word(folder));
    if (std::ranges::none_of(files, [](const fs::path &file) { return file.extension() == ".icd"; }))
      report_.note(fmt::format("{} {}", folder.string(), error ? "does not exist" : "has no .icd files"));
    for (const fs::path &file : files) {
      if (file.extension() == ".icd")
        read_vendor_file(file);
      else
        report_.note(fmt::format("{} is ignored, since its name does not end in .icd", file.string()));
    }
  }

  void read_vendor_file(const fs::path &file) {
    Registration registration{file};
    if (access(file.c_str(), R_OK) != 0) {
      const int error = errno;
      return report_.warning(fmt::format("{} cannot be read: {}", file.string(), std::strerror(error)),
                             error == EACCES ? "sudo chmod a+r " + shell_word(file)
                                             : "it is a broken link, so " + registration.removal());
    }
    const std::string text = read_file(file, 4096).value_or("");
    const size_t start =
        std::min(text.size(), text.find_first_not_of(" \t\r\n", text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    std::string &library = registration.library = text.substr(start, text.find_first_of("\r\n", start) - start);
    library.erase(library.find_last_not_of(" \t") + 1);
    if (library.empty() || library.find('\0') != library.npos)
      return report_.warning(fmt::format("{} names no library", file.string()),
                             "write the path of a driver's library into it, or " + registration.removal());
    registration.has_stray_characters = text != library && text != library + '\n';
    found_.push_back(registration);
  }

  Report &report_;
  const Loader &loader_;
  std::vector<Registration> found_;
};

} // namespace

Loader examine_loader(Report &report, double seconds) {
  const Outcome outcome = Probe(seconds, [](Probe &probe) { probe.answer(library_of(entry_of_loader())); }).outcome();
  Loader loader;
  if (!outcome.done()) {
    report_no_loader(report, outcome);
    return loader;
  }
  loader.path = outcome.answer;
  const std::string code = read_file(loader.path, 64 << 20).value_or("");
  const auto knows = [&](const char *name) { return code.find(name) != code.npos; };
  loader.reads_vendors = knows("OCL_ICD_VENDORS");
  loader.reads_file_names = knows("OCL_ICD_FILENAMES");
  loader.is_ocl_icd = knows("OPENCL_VENDOR_PATH");
  const auto folder = vendors_folder_in(code);
  if (!folder) {
    report.problem(fmt::format("{} reads no vendor files: it is a driver or a stub, not an ICD loader", loader.path),
                   "take its folder off LD_LIBRARY_PATH and out of /etc/ld.so.conf.d");
    return {};
  }
  loader.vendors_folder = *folder;
  report.ok(fmt::format("{}, which reads {}", loader.path, *folder));
  if (!knows("OPENCL_LAYERS"))
    report.warning("it is too old to know layers, so `runnel record` gets nothing",
                   "put ocl-icd 2.3 or later first on LD_LIBRARY_PATH");
  return loader;
}

void list_through_loader(Probe &probe) {
  probe.describe(icd::platforms_from(reinterpret_cast<decltype(&clGetPlatformIDs)>(entry_of_loader())));
}

std::string Registration::removal() const {
  return origin.ends_with(".icd") ? "remove " + shell_word(origin) : "unset " + origin;
}

std::vector<Registration> find_registrations(Report &report, const Loader &loader) {
  return Search(report, loader).run();
}

} // namespace runnel::cli::doctor
