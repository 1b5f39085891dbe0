#pragma once

#include "libcuda/driver.h"
#include "protocol/nvidia.h"

namespace runnel::cuda {

/// What is known of a card without starting to use it.
struct Hardware {
  /// Throws CL_DEVICE_NOT_FOUND.
  explicit Hardware(int ordinal);

  int attribute(Attribute which) const;

  int handle = 0;
  size_t total_bytes = 0;
  size_t multiprocessors;
  size_t local_bytes; ///< That a kernel may ask for.
  size_t max_pitch;
  PtxDialect ptx;
};

} // namespace runnel::cuda
