#include "devices/cuda/replays.h"

#include "devices/cuda/grids.h"

#include <list>

namespace runnel::cuda {
namespace {

struct Replay {
  std::vector<std::shared_ptr<Grids>> launches; ///< They keep the card alive for the graph.
  std::shared_ptr<OpaqueGraphExec> graph;
};

/// A series differs with the kernel that ran before it, and programs update it to swap two buffers.
constexpr size_t most_replays = 6;

} // namespace

bool Replays::take(const Launch &launch, const std::shared_ptr<Grids> &grids, StreamHandle stream) {
  if (held_.size() != launch.place_in_series) return false;
  held_.push_back(grids);
  if (held_.size() < launch.series->length) return true;
  const bool is_sent = send_as_graph(*launch.series, stream);
  is_sent ? held_.clear() : held_.pop_back();
  return is_sent;
}

bool Replays::send_as_graph(LaunchSeries &series, StreamHandle stream) try {
  const std::lock_guard lock(series.mutex);
  if (!series.prepared) series.prepared = std::make_shared<std::list<Replay>>();
  auto &known = *static_cast<std::list<Replay> *>(series.prepared.get());
  const auto replay = std::ranges::find_if(known, [&](const Replay &each) {
    return std::ranges::equal(each.launches, held_, [](const auto &a, const auto &b) { return *a == *b; });
  });
  if (replay == known.end()) {
    known.push_front({held_});
    known.resize(std::min(known.size(), most_replays));
    return false;
  }
  known.splice(known.begin(), known, replay);
  // Another queue may still be issuing the ones that are kept.
  if (!replay->graph) replay->graph = make_graph(gpu_, held_);
  CUDA_CALL(gpu_, cuGraphLaunch, replay->graph.get(), stream);
  return true;
} catch (const std::exception &) {
  return false; // They may still go one by one.
}

Repeats::Refused Replays::flush(StreamHandle stream) noexcept {
  Repeats::Refused refused{held_.size()};
  try {
    for (const std::shared_ptr<Grids> &grids : held_) grids->issue(stream), --refused.count;
  } catch (...) {
    refused.reason = std::current_exception();
  }
  held_.clear();
  return refused;
}

} // namespace runnel::cuda
