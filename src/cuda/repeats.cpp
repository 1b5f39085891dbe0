#include "cuda/repeats.h"

#include "cuda/grids.h"

namespace runnel::cuda {
namespace {

/// Making a graph takes about as long as a hundred launches.
constexpr size_t shortest_run = 128, batch_size = 32;

} // namespace

void Repeats::add(const std::shared_ptr<Grids> &grids, StreamHandle stream) {
  if (!last_ || *last_ != *grids) {
    flush(stream);
    forget();
    last_ = grids;
  }
  if (++length_ <= shortest_run) return grids->issue(stream);
  if (held_ + 1 < batch_size) return static_cast<void>(++held_);
  if (!batch_) batch_ = make_batch();
  CUDA_CALL(gpu_, cuGraphLaunch, batch_.get(), stream);
  held_ = 0;
}

void Repeats::flush(StreamHandle stream) {
  for (; held_ > 0; --held_) last_->issue(stream);
}

void Repeats::forget() {
  batch_.reset();
  last_.reset();
  length_ = 0;
}

std::shared_ptr<OpaqueGraphExec> Repeats::make_batch() {
  GraphHandle graph = nullptr;
  CUDA_CALL(gpu_, cuGraphCreate, &graph, 0);
  const std::unique_ptr<OpaqueGraph, Result (*)(GraphHandle)> owned(graph, driver.cuGraphDestroy);
  NodeHandle previous = nullptr;
  for (size_t i = 0; i < batch_size; ++i)
    last_->for_each([&](const GridLaunch &launch) {
      NodeHandle node = nullptr;
      CUDA_CALL(gpu_, cuGraphAddKernelNode, &node, graph, previous ? &previous : nullptr, previous ? 1 : 0, &launch);
      previous = node;
    });
  GraphExecHandle batch = nullptr;
  CUDA_CALL(gpu_, cuGraphInstantiateWithFlags, &batch, graph, 0);
  return {batch, [&gpu = gpu_](GraphExecHandle done) { gpu.tidy_up([&] { driver.cuGraphExecDestroy(done); }); }};
}

} // namespace runnel::cuda
