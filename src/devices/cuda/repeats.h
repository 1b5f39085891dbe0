#pragma once

#include "devices/cuda/gpu.h"

#include <exception>

namespace runnel::cuda {

class Grids;

/// Sends a long run of equal launches in batches, as a CUDA graph, which costs a fraction of the time. Issuing needs a
/// Gpu::Current.
class Repeats {
public:
  /// The last launches that were held back, which CUDA would not take.
  struct Refused {
    size_t count = 0;
    std::exception_ptr reason;
  };

  explicit Repeats(Gpu &gpu) : gpu_(gpu) {}

  /// Takes the launch into a batch, if it continues a long run.
  bool take(const Grids &grids, StreamHandle stream);
  /// For one that it did not take, and that CUDA has accepted.
  void note_issued(const std::shared_ptr<Grids> &grids);
  /// Issues those that are held back.
  Refused flush(StreamHandle stream) noexcept;
  bool holds_any() const { return held_ != 0; }
  /// Ends the run, of which none may be held back.
  void forget();

private:
  Gpu &gpu_;
  std::shared_ptr<Grids> last_;
  size_t length_ = 0;
  size_t held_ = 0;
  std::shared_ptr<OpaqueGraphExec> batch_; ///< CUDA lets it go while it runs.
};

} // namespace runnel::cuda
