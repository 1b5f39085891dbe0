#pragma once

#include "capture/compare/worker.h"
#include "capture/format/reader.h"

namespace runnel::capture {

/// A device, and how to reach it in a process of its own.
struct Choice {
  std::string library;
  Device device; ///< Its id is its index among the library's devices.
  std::string label;
  Environment environment;

  bool is_runnel() const { return device.platform == "Runnel"; }
};

std::string describe(const Device &device);
/// Runnel's driver, with whatever devices the settings give it.
Choice own_device();
Choice own_cpu();
/// The same with one work-item at a time.
Choice scalar_reference();

/// Whether the ICD loader would find any.
bool has_installed_driver();

/// The devices of the drivers that the ICD loader would find, and Runnel's. No driver is loaded into this process.
class Drivers {
public:
  explicit Drivers(std::string folder) : folder_(std::move(folder)) {}

  /// `name` is an index, part of a platform's or device's name, "reference", or the path of an .icd file, of its folder
  /// or of a driver. Without one it is the recorded device, if that is installed, or else the first.
  Choice choose(const std::string &name, const Device &recorded);
  std::string listing();

private:
  const std::vector<Choice> &all();
  std::vector<Choice> probe(const std::vector<std::string> &libraries) const;
  Choice by_name(const std::string &name);

  std::string folder_;
  std::vector<Choice> all_;
  size_t installed_ = 0;
};

} // namespace runnel::capture
