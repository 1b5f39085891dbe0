#pragma once

#include "devices/cuda/card.h"
#include "devices/cuda/repeats.h"
#include "devices/cuda/replays.h"
#include "runtime/event.h"

#include <deque>

namespace runnel::cuda {

/// What is left to do once a command's work on the GPU has ended.
struct Aftermath {
  std::function<void()> step;
  /// The bytes of the host's that the step writes.
  std::span<const std::byte> writes;
  /// Gets a rough measure of the command's nanoseconds added to it.
  std::atomic<uint64_t> *meter = nullptr;
  /// Gets them by the GPU's own clock, for a trial.
  std::atomic<uint64_t> *sample = nullptr;
  /// Whether later commands are held back until then.
  bool holds_up_queue = false;
};

/// A CUDA stream, with the commands that are under way in it.
///
/// Recording an event costs almost as much as a launch, so a command gets one only if its end can be observed by
/// itself. The others are known to have ended when a later one has, or when the stream is idle.
class Lane {
public:
  explicit Lane(const std::shared_ptr<Card> &owner)
      : card(*owner), owner_(owner), repeats_(owner->gpu), replays_(owner->gpu) {}
  ~Lane();

  /// `issue(stream)` makes the CUDA calls. The lane then ends the event in due course, and fails it if they threw.
  template <class Issue> Stream::Progress push(Event &event, const Issue &issue, Aftermath aftermath = {}) {
    return enter(event, std::move(aftermath), [&](StreamHandle stream) { flush_repeats(), issue(stream); });
  }
  Stream::Progress push_launch(Event &event, const Launch &launch, const std::shared_ptr<Grids> &grids,
                               Aftermath aftermath);
  /// As Stream::send_ahead.
  std::unique_ptr<Delivery> send_ahead(std::span<const std::byte> from, std::byte *to);
  /// For `issue` to call before a launch, so that a fault can be put down to its kernel.
  void announce(Grids &grids);

  bool is_empty() const { return count_ == 0; }
  bool will_write(std::span<const std::byte> host);
  /// Ends the commands that the GPU has finished, and says whether there were any.
  bool poll() noexcept;
  void hurry();
  bool is_urgent() const { return urgent_; }

  Card &card;

private:
  struct Entry {
    Event *event;
    Aftermath aftermath;
    cl_ulong issued = 0;
    std::shared_ptr<const Clock::Epoch> epoch;
    Gpu::Fence start;
    Gpu::Fence end;
    std::exception_ptr refusal;
  };

  /// A command that CUDA refuses ends in its turn too, since a part of it may be under way.
  template <class Issue> Stream::Progress enter(Event &event, Aftermath aftermath, const Issue &issue) {
    const Gpu::Current current(card.gpu);
    const std::lock_guard lock(issuing_);
    prepare_stream();
    Entry entry{&event, std::move(aftermath)};
    try {
      begin_entry(entry);
      issue(stream_.get());
    } catch (...) {
      flush_repeats();
      entry.refusal = std::current_exception();
    }
    return end_entry(std::move(entry));
  }
  void prepare_stream();
  void flush_repeats();
  void begin_entry(Entry &entry);
  Stream::Progress end_entry(Entry entry);
  size_t count_finished();
  void conclude(Entry &entry) noexcept;
  void take_times(const Entry &entry);
  void come_to_rest();

  std::shared_ptr<Card> owner_;
  std::mutex issuing_;
  Gpu::PooledStream stream_;
  uint64_t clears_followed_ = 0;
  Gpu::ProgressWord *progress_ = nullptr;
  const char *last_kernel_ = nullptr;
  size_t unfenced_ = 0;
  // At most one of these holds launches back.
  Repeats repeats_;
  Replays replays_;

  std::mutex entries_mutex_;
  std::deque<Entry> entries_;
  std::vector<std::span<const std::byte>> pending_writes_;
  std::atomic<size_t> count_{0};
  std::atomic<bool> urgent_{false};

  std::atomic<bool> polling_{false}; ///< Whoever sets it alone removes entries, and owns the members below.
  cl_ulong last_end_ = 0;
  cl_ulong last_metered_ = 0;
};

} // namespace runnel::cuda
