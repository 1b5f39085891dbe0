#include "cuda/clock.h"

#include "runtime/event.h"

namespace runnel::cuda {

std::shared_ptr<const Clock::Epoch> Clock::epoch() {
  constexpr cl_ulong lifetime = 1'000'000'000;
  const std::lock_guard lock(mutex_);
  if (epoch_ && host_time() - epoch_->host_time < lifetime) return epoch_;
  if (!stream_) stream_ = gpu_.create_stream();
  Gpu::Fence fence = gpu_.record(stream_, true);
  gpu_.await(fence);
  return epoch_ = std::make_shared<const Epoch>(Epoch{std::move(fence), host_time()});
}

cl_ulong Clock::nanoseconds_between(const Gpu::Fence &start, const Gpu::Fence &end) {
  float milliseconds = 0;
  CUDA_CALL(gpu_, cuEventElapsedTime, &milliseconds, start.get(), end.get());
  return static_cast<cl_ulong>(std::max(milliseconds, 0.0F) * 1e6);
}

} // namespace runnel::cuda
