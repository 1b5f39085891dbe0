#pragma once

#include "cuda/gpu.h"

namespace runnel::cuda {

/// Turns the GPU's timestamps into the host's time. Both functions need a Gpu::Current.
class Clock {
public:
  /// A timestamp whose host time is known.
  struct Epoch {
    Gpu::Fence fence;
    cl_ulong host_time;
  };

  explicit Clock(Gpu &gpu) : gpu_(gpu) {}

  /// A recent one, as CUDA gives intervals with only 24 bits.
  std::shared_ptr<const Epoch> epoch();
  cl_ulong nanoseconds_between(const Gpu::Fence &start, const Gpu::Fence &end);

private:
  Gpu &gpu_;
  std::mutex mutex_;
  StreamHandle stream_ = nullptr;
  std::shared_ptr<const Epoch> epoch_;
};

} // namespace runnel::cuda
