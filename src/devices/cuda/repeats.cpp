#include "devices/cuda/repeats.h"

#include "devices/cuda/grids.h"

namespace runnel::cuda {
namespace {

/// Making a graph takes about as long as a hundred launches.
constexpr size_t shortest_run = 128, batch_size = 32;

} // namespace

bool Repeats::take(const Grids &grids, StreamHandle stream) {
  if (length_ < shortest_run || *last_ != grids) return false;
  if (held_ + 1 < batch_size) return ++held_, true;
  try {
    if (!batch_) batch_ = make_graph(gpu_, std::vector(batch_size, last_));
    CUDA_CALL(gpu_, cuGraphLaunch, batch_.get(), stream);
  } catch (const std::exception &) {
    length_ = 0; // They may still go one by one.
    return false;
  }
  held_ = 0;
  return true;
}

void Repeats::note_issued(const std::shared_ptr<Grids> &grids) {
  if (!last_ || *last_ != *grids) {
    forget();
    last_ = grids;
  }
  ++length_;
}

Repeats::Refused Repeats::flush(StreamHandle stream) noexcept try {
  for (; held_ > 0; --held_) last_->issue(stream);
  return {};
} catch (...) {
  length_ = 0;
  return {std::exchange(held_, 0), std::current_exception()};
}

void Repeats::forget() {
  batch_.reset();
  last_.reset();
  length_ = 0;
}

} // namespace runnel::cuda
