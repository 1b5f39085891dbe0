#pragma once

#include "reduce/fault.h"

#include <filesystem>

namespace runnel::reduce {

/// The folder with a case's standalone program, its kernel and its report.
class Results {
public:
  /// Throws Error if that would replace anything but earlier results, as they were written.
  Results(const std::string &folder, const std::string &recording);

  /// Gives the report. `history` is a sentence or two on how the case was made.
  std::string write(const Fault &fault, const Case &shown, const std::string &history) const;

private:
  std::filesystem::path program_, kernel_, report_;
};

} // namespace runnel::reduce
