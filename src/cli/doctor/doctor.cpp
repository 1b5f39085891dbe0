#include "doctor.h"

#include "../driver.h"
#include "../icd.h"
#include "loader.h"
#include "own_driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <ranges>

namespace runnel::cli {
namespace doctor {
namespace {

namespace fs = std::filesystem;

std::string describe(const Platform &platform) {
  if (platform.devices.empty()) return platform.name + ", with no device";
  return fmt::format("{}, with {}", platform.name, fmt::join(platform.devices, " and "));
}

/// `reason` is dlopen's, which starts with the name of the file that is at fault.
std::string remedy_for_loading(const Registration &driver, const std::string &reason) {
  const auto says = [&](const char *part) { return reason.find(part) != reason.npos; };
  const std::string culprit = reason.substr(0, reason.find(": "));
  if (says("GLIBCXX_") || says("CXXABI_"))
    return "it needs a newer C++ library than C++ programs have loaded: name its own libstdc++.so.6 in LD_PRELOAD";
  if (says("wrong ELF class")) return "it is for 32-bit programs: install the 64-bit driver";
  if (says("No such file") && culprit != driver.library)
    return fmt::format("it needs {}: install that, or add its folder to LD_LIBRARY_PATH", culprit);
  if (says("No such file") && culprit.find('/') == culprit.npos)
    return "give the library's full path, or add its folder to LD_LIBRARY_PATH, or " + driver.removal();
  return "correct the path, or install that driver again, or " + driver.removal();
}

void report_on(Report &report, const Registration &driver, const Outcome &loaded, const Outcome &seen) {
  const std::string subject = fmt::format("{} names {}", driver.origin, driver.library);
  if (loaded.kind == Outcome::Kind::Failed)
    return report.warning(fmt::format("{}, which does not load: {}", subject, loaded.reason),
                          remedy_for_loading(driver, loaded.reason));
  if (!loaded.done())
    return report.problem(
        fmt::format("{}, which {}{}", subject, loaded.reason,
                    loaded.printed.empty() ? "" : "; it said: " + loaded.printed.back()),
        fmt::format("update that driver, or {}. `runnel run --` keeps it away from one program", driver.removal()));
  if (loaded.platforms.empty()) report.note(subject + ", which offers no platform on this machine");
  for (const Platform &platform : loaded.platforms) {
    if (!seen.done() || std::ranges::count(seen.platforms, platform.library, &Platform::library))
      report.ok(fmt::format("{}: {}", driver.origin, describe(platform)));
    else if (driver.has_stray_characters)
      report.warning(
          driver.origin +
              " has more than the library's name: a space, a Windows line end, a byte order mark or a second line",
          fmt::format("echo {} | sudo tee {}", shell_word(driver.library), shell_word(driver.origin)));
    else
      report.warning(fmt::format("{}, which works, but the loader leaves {} out", subject, platform.name),
                     "OCL_ICD_DEBUG=7 makes ocl-icd say why");
  }
}

/// The wheel's driver lies in site-packages/runnel_opencl/sdk, and registers with the loader that PyOpenCL brings.
bool is_registered_with_pyopencl() {
  const fs::path package = own_prefix().parent_path();
  std::error_code ignored;
  return package.filename() == "runnel_opencl" &&
         fs::exists(package.parent_path() / "pyopencl/.libs/runnel.icd", ignored);
}

std::string how_to_register(const Loader &loader) {
  std::string remedy = "start them with `runnel run --`, or ";
  for (const char *name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"})
    if (!variable(name).empty()) remedy += fmt::format("unset {} and ", name);
  return remedy + fmt::format("register it: sudo mkdir -p {0} && echo {1} | sudo tee {0}/runnel.icd",
                              shell_word(loader.vendors_folder), shell_word(own_prefix() / "lib/librunnel.so"));
}

void examine_platforms(Report &report, const Loader &loader, const Outcome &seen, const Outcome &own) {
  if (is_registered_with_pyopencl())
    report.ok("the wheel has registered Runnel with PyOpenCL from PyPI, in its own environment");
  if (loader.path.empty()) return;
  if (!seen.done())
    return report.problem("asking the loader for platforms " +
                              (seen.kind == Outcome::Kind::Failed ? "fails: " + seen.reason : seen.reason),
                          "mend the drivers above, or start programs with `runnel run --`");
  for (size_t index = 0; index < seen.platforms.size(); ++index) {
    const Platform &platform = seen.platforms[index];
    report.ok(fmt::format("platform {}: {}", index, describe(platform)));
    if (platform.is_runnel() && !own.platforms.empty() && platform.library != own.platforms[0].library)
      report.note(fmt::format("that is another copy of Runnel, {}", platform.library));
  }
  const auto runnel = std::ranges::find_if(seen.platforms, &Platform::is_runnel);
  const char *lack = seen.platforms.empty() ? "see no platform (error -1001)" : "do not see Runnel";
  if (runnel == seen.platforms.end() && is_registered_with_pyopencl())
    report.note(fmt::format("other programs {}: {}", lack, how_to_register(loader)));
  else if (runnel == seen.platforms.end())
    report.problem(fmt::format("programs {}", lack), how_to_register(loader));
  else if (runnel != seen.platforms.begin())
    report.note("a program that takes the first platform does not get Runnel, unless `runnel run --` starts it");
}

bool has_sycl_runtime() {
  std::error_code ignored;
  const std::string folders = variable("PATH");
  for (const auto folder : std::views::split(folders, ':'))
    if (fs::exists(fs::path(folder.begin(), folder.end()) / "sycl-ls", ignored) ||
        fs::exists(fs::path(folder.begin(), folder.end()) / "../lib/libur_loader.so.0", ignored))
      return true;
  return false;
}

/// DPC++'s runtime, which dpnp has too, chooses among the platforms once more.
void examine_sycl(Report &report) {
  const std::string allowed = variable("SYCL_DEVICE_ALLOWLIST"), selected = variable("ONEAPI_DEVICE_SELECTOR");
  if (!selected.empty() && selected.find("opencl:") == selected.npos && selected.find("*:") == selected.npos)
    report.warning("ONEAPI_DEVICE_SELECTOR leaves out OpenCL, so SYCL programs do not list Runnel",
                   "unset ONEAPI_DEVICE_SELECTOR");
  else if (allowed.empty() && has_sycl_runtime())
    report.note("SYCL programs list only Intel's OpenCL platforms, unless `runnel run --` starts them or "
                "SYCL_DEVICE_ALLOWLIST=BackendName:opencl is set");
  else if (!allowed.empty() && allowed.find("BackendName:opencl") == allowed.npos &&
           allowed.find("Runnel") == allowed.npos)
    report.warning("SYCL_DEVICE_ALLOWLIST may keep Runnel from SYCL programs",
                   "export SYCL_DEVICE_ALLOWLIST=BackendName:opencl");
}

int run(double seconds) {
  Report report;
  report.heading("ICD loader");
  const Loader loader = examine_loader(report, seconds);

  report.heading("Registered drivers");
  const std::vector<Registration> drivers = find_registrations(report, loader);
  Probe own_probe(seconds, try_own_driver), loader_probe(seconds, list_through_loader);
  std::list<Probe> probes;
  for (const Registration &driver : drivers)
    probes.emplace_back(seconds, [&](Probe &probe) { probe.describe(icd::platforms_of_driver(driver.library)); });
  const Outcome seen = loader.path.empty() ? Outcome{Outcome::Kind::Failed} : loader_probe.outcome();
  for (auto probe = probes.begin(); const Registration &driver : drivers)
    report_on(report, driver, probe++->outcome(), seen);

  report.heading("Runnel");
  const Outcome own = own_probe.outcome();
  examine_own_driver(report, own);
  report.heading("GPUs");
  examine_gpus(report, own);
  report.heading("What programs see");
  examine_platforms(report, loader, seen, own);
  examine_sycl(report);
  return report.conclude();
}

} // namespace
} // namespace doctor

int run_doctor(double seconds) { return doctor::run(seconds); }

} // namespace runnel::cli
