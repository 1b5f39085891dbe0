#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace runnel::cli {

/// The reports in a RUNNEL_CHECK_LOG file, with those of all processes folded together.
class CheckLog {
public:
  explicit CheckLog(const std::string &path);
  ~CheckLog();

  size_t error_count() const;
  /// A line for each error.
  std::string summary() const;
  std::string to_json() const;
  std::string to_sarif() const;

private:
  struct Reports;
  std::unique_ptr<Reports> reports_;
};

} // namespace runnel::cli
