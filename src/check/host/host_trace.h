#pragma once

#include "check/report/finding.h"

namespace runnel::check {

/// The return addresses of the calling thread, which are cheap to take and dear to put into words.
class HostTrace {
public:
  static HostTrace here();
  /// The application's frames, with their lines if it has debug information.
  Stack describe() const;

private:
  std::array<void *, 14> addresses_{};
  int size_ = 0;
};

} // namespace runnel::check
