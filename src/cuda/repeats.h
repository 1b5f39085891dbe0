#pragma once

#include "cuda/gpu.h"

namespace runnel::cuda {

class Grids;

/// Sends a long run of equal launches in batches, as a CUDA graph, which costs a fraction of the time. Issuing needs a
/// Gpu::Current.
class Repeats {
public:
  explicit Repeats(Gpu &gpu) : gpu_(gpu) {}

  /// Issues the launch, or holds it back for a batch.
  void add(const std::shared_ptr<Grids> &grids, StreamHandle stream);
  /// Issues those that are held back.
  void flush(StreamHandle stream);
  bool holds_any() const { return held_ != 0; }
  /// Ends the run, of which none may be held back.
  void forget();

private:
  std::shared_ptr<OpaqueGraphExec> make_batch();

  Gpu &gpu_;
  std::shared_ptr<Grids> last_;
  size_t length_ = 0;
  size_t held_ = 0;
  std::shared_ptr<OpaqueGraphExec> batch_; ///< CUDA lets it go while it runs.
};

} // namespace runnel::cuda
