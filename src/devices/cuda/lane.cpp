#include "devices/cuda/lane.h"

#include "devices/cuda/grids.h"
#include "devices/cuda/watcher.h"
#include "runtime/queue.h"
#include "support/error.h"

namespace runnel::cuda {
namespace {

bool is_observed_alone(const Event &event) {
  return event.has_audience() || event.is_timed() || !event.queue()->in_order();
}

class Upload final : public Delivery {
public:
  Upload(Gpu &gpu, Gpu::Fence fence) : gpu_(gpu), fence_(std::move(fence)) {}
  ~Upload() override {
    gpu_.tidy_up([&] { gpu_.await(fence_); });
  }

private:
  Gpu &gpu_;
  Gpu::Fence fence_;
};

} // namespace

Lane::~Lane() {
  if (progress_) card.gpu.give_back(*progress_);
}

void Lane::prepare_stream() {
  if (!stream_) stream_ = card.gpu.take_stream();
  card.memory.follow_clears(stream_.get(), clears_followed_);
}

/// The launches that are held back are the last entries.
void Lane::flush_repeats() {
  const auto [count, reason] = replays_.holds_any() ? replays_.flush(stream_.get()) : repeats_.flush(stream_.get());
  if (!count) return;
  const std::lock_guard lock(entries_mutex_);
  for (size_t index = entries_.size() - std::min(count, entries_.size()); index < entries_.size(); ++index)
    entries_[index].refusal = reason;
}

void Lane::begin_entry(Entry &entry) {
  if (entry.aftermath.meter) entry.issued = host_time();
  if (entry.event->is_timed()) entry.epoch = card.clock.epoch();
  if (!entry.epoch && !entry.aftermath.sample) return;
  flush_repeats();
  entry.start = card.gpu.record(stream_.get(), true);
}

Stream::Progress Lane::end_entry(Entry entry) {
  constexpr size_t longest_run = 256;
  Event &event = *entry.event;
  const Ref<Event> kept = event; // Once it is listed, another thread may end it.
  // A queue's last command is usually the only one that is waited for, but a stream that is never idle must empty too.
  if (is_observed_alone(event) || entry.start || entry.aftermath.holds_up_queue || !entry.aftermath.writes.empty() ||
      (++unfenced_ >= longest_run && !repeats_.holds_any() && !replays_.holds_any()))
    try {
      entry.end = card.gpu.record(stream_.get(), entry.start != nullptr);
      unfenced_ = 0;
    } catch (const Error &) {
      if (!entry.refusal) entry.refusal = std::current_exception();
    }
  const bool holds_up_queue = entry.aftermath.holds_up_queue || entry.refusal;
  if (const std::lock_guard lock(entries_mutex_); true) {
    if (!entry.aftermath.writes.empty()) pending_writes_.push_back(entry.aftermath.writes);
    entries_.push_back(std::move(entry));
    ++count_;
    ++card.gpu.commands_under_way;
  }
  if (holds_up_queue || event.is_awaited()) hurry();
  Watcher::get().note_work();
  return holds_up_queue ? Stream::Progress::Pending : Stream::Progress::Ordered;
}

Stream::Progress Lane::push_launch(Event &event, const Launch &launch, const std::shared_ptr<Grids> &grids,
                                   Aftermath aftermath) {
  const bool may_wait = !is_observed_alone(event) && !aftermath.sample;
  return enter(event, std::move(aftermath), [&](StreamHandle stream) {
    announce(*grids);
    if (!launch.series ? replays_.holds_any() : launch.place_in_series == 0) flush_repeats();
    if (may_wait && (launch.series ? replays_.take(launch, grids, stream) : repeats_.take(*grids, stream))) return;
    flush_repeats();
    grids->issue(stream);
    if (may_wait) repeats_.note_issued(grids);
  });
}

std::unique_ptr<Delivery> Lane::send_ahead(std::span<const std::byte> from, std::byte *to) {
  const Gpu::Current current(card.gpu);
  const std::lock_guard lock(issuing_);
  prepare_stream();
  CUDA_CALL(card.gpu, cuMemcpyAsync, to, from.data(), from.size(), stream_.get());
  return std::make_unique<Upload>(card.gpu, card.gpu.record(stream_.get()));
}

/// The kernel itself must store its name only if another may still be running.
void Lane::announce(Grids &grids) {
  if (!progress_) progress_ = &card.gpu.take_progress_word();
  const char *name = grids.name(), *previous = std::exchange(last_kernel_, name);
  if (!previous) progress_->store(name, std::memory_order_relaxed);
  grids.record.progress_word = previous && previous != name ? reinterpret_cast<uintptr_t>(progress_) : 0;
  grids.record.serial = reinterpret_cast<uintptr_t>(name);
}

bool Lane::will_write(std::span<const std::byte> host) {
  if (is_empty()) return false;
  const std::lock_guard lock(entries_mutex_);
  return std::ranges::any_of(pending_writes_, [&](std::span<const std::byte> bytes) {
    return bytes.data() < host.data() + host.size() && host.data() < bytes.data() + bytes.size();
  });
}

void Lane::hurry() {
  if (is_empty()) return;
  urgent_ = true;
  Watcher::get().hurry();
}

/// After a fault, all of them.
size_t Lane::count_finished() {
  std::unique_lock lock(entries_mutex_);
  const auto fenced = std::ranges::find_if(entries_, [](const Entry &entry) { return entry.end != nullptr; });
  const Gpu::Fence *fence = fenced == entries_.end() ? nullptr : &fenced->end;
  const size_t count = fenced - entries_.begin() + (fence != nullptr);
  lock.unlock();
  try {
    const Gpu::Current current(card.gpu);
    if (fence) return card.gpu.has_passed(*fence) ? count : 0;
    const std::unique_lock issuing(issuing_, std::try_to_lock);
    if (!issuing || !count) return 0;
    flush_repeats();
    return card.gpu.is_idle(stream_.get()) ? count : 0;
  } catch (const Error &) {
    return card.gpu.is_lost() ? count : 0;
  }
}

void Lane::take_times(const Entry &entry) {
  const Gpu::Current current(card.gpu);
  const cl_ulong duration = card.clock.nanoseconds_between(entry.start, entry.end);
  if (entry.aftermath.sample) *entry.aftermath.sample = duration + 1;
  if (!entry.epoch) return;
  const cl_ulong measured = entry.epoch->host_time + card.clock.nanoseconds_between(entry.epoch->fence, entry.start);
  // The two clocks agree only to microseconds, which must not upset the order of things.
  const cl_ulong now = host_time(),
                 start = std::min(std::max({measured, entry.event->time_of(CL_SUBMITTED), last_end_}), now);
  last_end_ = std::min(start + duration, now);
  entry.event->set_times(start, last_end_);
}

void Lane::conclude(Entry &entry) noexcept {
  try {
    card.gpu.require_working();
    if (entry.refusal) std::rethrow_exception(entry.refusal);
    if (entry.aftermath.meter) {
      const cl_ulong start = std::max(entry.issued, last_metered_);
      *entry.aftermath.meter += (last_metered_ = host_time()) - start;
    }
    if (entry.start) take_times(entry);
    if (entry.aftermath.step) std::exchange(entry.aftermath.step, {})();
  } catch (...) {
    return entry.event->fail(std::current_exception());
  }
  entry.event->finish();
}

bool Lane::poll() noexcept {
  if (is_empty() || polling_.exchange(true, std::memory_order_acquire)) return false;
  bool ended_any = false;
  for (size_t count = 0; !is_empty() && (count = count_finished()) != 0; ended_any = true) {
    for (std::unique_lock lock(entries_mutex_); count > 0; --count) {
      // It stays listed meanwhile, so that an empty lane has no command that is still to end.
      Entry &entry = entries_.front();
      lock.unlock();
      --card.gpu.commands_under_way;
      conclude(entry);
      lock.lock();
      if (!entry.aftermath.writes.empty()) pending_writes_.erase(pending_writes_.begin());
      entries_.pop_front();
      if (--count_ == 0) urgent_ = false;
    }
  }
  if (ended_any) come_to_rest();
  polling_.store(false, std::memory_order_release);
  return ended_any;
}

void Lane::come_to_rest() {
  const std::unique_lock lock(issuing_, std::try_to_lock);
  if (!lock || !is_empty() || card.gpu.is_lost()) return;
  repeats_.forget();
  if (std::exchange(last_kernel_, nullptr)) progress_->store(nullptr, std::memory_order_relaxed);
}

} // namespace runnel::cuda
