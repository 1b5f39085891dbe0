#pragma once

#include "devices/cuda/repeats.h"
#include "runtime/command.h"

namespace runnel::cuda {

/// Sends a command buffer's series of launches as one CUDA graph, once it has come twice with the same code and
/// arguments. Issuing needs a Gpu::Current.
class Replays {
public:
  explicit Replays(Gpu &gpu) : gpu_(gpu) {}

  /// Holds the launch back or, at the end of its series, sends the graph. Otherwise the caller must flush and issue it.
  bool take(const Launch &launch, const std::shared_ptr<Grids> &grids, StreamHandle stream);
  Repeats::Refused flush(StreamHandle stream) noexcept;
  bool holds_any() const { return !held_.empty(); }

private:
  bool send_as_graph(LaunchSeries &series, StreamHandle stream);

  Gpu &gpu_;
  std::vector<std::shared_ptr<Grids>> held_;
};

} // namespace runnel::cuda
