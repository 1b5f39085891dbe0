#include "runtime/queue.h"

#include "runtime/migration.h"
#include "runtime/observer.h"
#include "support/error.h"

#include <pthread.h>

#include <bit>
#include <set>

namespace runnel {
namespace {

struct LiveQueues {
  std::mutex mutex;
  std::set<Queue *> all;
  uint64_t created = 0;
} live; // NOLINT(bugprone-throwing-static-initialization): an empty set allocates nothing.

bool may_use_svm(const Command &command, const SvmHeap &heap) {
  const auto is_in_heap = [&](const Place &place) { return heap.largest() > 0 && heap.find(place.address); };
  if (const auto *launch = std::get_if<Launch>(&command)) return launch->uses_svm;
  if (const auto *copy = std::get_if<Copy>(&command)) return is_in_heap(copy->from) || is_in_heap(copy->to);
  const auto *fill = std::get_if<Fill>(&command);
  return fill && is_in_heap(fill->to);
}

[[gnu::constructor]] void watch_forks() {
  pthread_atfork(Queue::lock_all, [] { Queue::unlock_all(false); }, [] { Queue::unlock_all(true); });
}

} // namespace

Queue::Queue(Context &context, Device &device, cl_command_queue_properties properties,
             std::vector<cl_queue_properties> property_list)
    : Object(ObjectKind::Queue), context_(context), device_(device), properties_(properties),
      property_list_(std::move(property_list)), stream_(device.open_stream()),
      pipelined_(in_order() && stream_->orders_commands()) {
  require_usable();
  if (observer) observer->queue_created(*this);
  const std::lock_guard lock(live.mutex);
  live.all.insert(this);
  serial_ = ++live.created;
}

Queue::~Queue() {
  const std::lock_guard lock(live.mutex);
  live.all.erase(this);
}

void Queue::lock_all() {
  live.mutex.lock();
  for (Queue *queue : live.all) queue->mutex_.lock();
}

void Queue::unlock_all(bool in_child) {
  for (Queue *queue : live.all) {
    if (in_child && queue->oldest_) {
      queue->context_->abandon();
      for (Event *event = queue->oldest_; event; event = event->newer_) event->status_ = CL_OUT_OF_RESOURCES;
    }
    queue->mutex_.unlock();
  }
  live.mutex.unlock();
}

void Queue::require_usable() const {
  require(!context_->is_abandoned(), CL_OUT_OF_RESOURCES,
          "this process was forked while the context had unfinished commands. Call clFinish before the fork, or make "
          "a new context");
}

void Queue::make_room_for_waits(Event &event, std::span<const cl_event> waits) {
  if (pipelined_) event.ahead_in_queue_.reserve(waits.size());
  // A lack of memory here is still the call's error. Later it could only fail the command.
  for (cl_event handle : waits) {
    Event &earlier = *static_cast<Event *>(handle);
    if (earlier.status() <= CL_COMPLETE || (pipelined_ && earlier.queue() == this)) continue;
    const std::lock_guard lock(earlier.mutex_);
    earlier.dependents_.reserve(std::bit_ceil(earlier.dependents_.size() + 1));
  }
}

Ref<Event> Queue::enqueue(cl_command_type type, Command &&command, std::span<const cl_event> waits, Interest interest) {
  require_usable();
  if (context_->migrates()) reserve_memory(command, *device_);
  Ref<Event> event = make_ref<Event>(*this, type, std::move(command));
  event->interest_ = interest;
  event->may_use_svm_ = may_use_svm(event->command(), context_->svm());
  make_room_for_waits(*event, waits);
  if (observer) observer->enqueuing(*event, interest == Interest::Blocks);
  event->retain(); // Until it ends.
  for (cl_event earlier : waits) event->depend_on(*static_cast<Event *>(earlier), true);
  {
    // One lock for both, so that the observer hears of the commands of several threads in the queue's order.
    const std::lock_guard lock(mutex_);
    append(*event, !waits.empty());
    if (observer) observer->enqueued(*event, waits);
  }
  event->run_when_satisfied();
  return event;
}

Ref<Event> Queue::enqueue(std::span<const Step> steps, std::span<const cl_event> waits, Interest interest) {
  require_usable();
  const bool is_profiled = interest != Interest::None && properties_ & CL_QUEUE_PROFILING_ENABLE;
  std::vector<Ref<Event>> events;
  events.reserve(steps.size() + 1);
  for (const Step &step : steps) {
    events.push_back(make_ref<Event>(*this, step.type, step.command, is_profiled && events.empty()));
    events.back()->may_use_svm_ = may_use_svm(*step.command, context_->svm());
    if (!in_order()) events.back()->dependents_.reserve(1);
  }
  if (interest != Interest::None || events.empty()) {
    events.push_back(make_ref<Event>(*this, CL_COMMAND_COMMAND_BUFFER_KHR, Marker{}));
    events.back()->interest_ = interest;
    if (is_profiled && !steps.empty()) events.back()->first_step_ = events[0];
  }
  make_room_for_waits(*events[0], waits);
  if (observer)
    for (const Ref<Event> &event : events) observer->enqueuing(*event, false);
  for (cl_event earlier : waits) events[0]->depend_on(*static_cast<Event *>(earlier), true);
  if (const std::lock_guard lock(mutex_); true)
    for (cl_event previous = nullptr; const Ref<Event> &event : events) {
      event->retain(); // Until it ends.
      const std::span<const cl_event> own = previous ? std::span(&previous, !in_order()) : waits;
      if (previous && !in_order()) event->depend_on(*static_cast<Event *>(previous), true);
      append(*event, !own.empty());
      if (observer) observer->enqueued(*event, own);
      previous = event.get();
    }
  for (const Ref<Event> &event : events) event->run_when_satisfied();
  return std::move(events.back());
}

void Queue::await_users_of_svm(const Context &context) {
  std::vector<Ref<Event>> users;
  if (const std::lock_guard all(live.mutex); true)
    for (Queue *queue : live.all) {
      if (queue->context_.get() != &context) continue;
      const std::lock_guard lock(queue->mutex_);
      for (Event *event = queue->newest_; event; event = event->older_)
        if (event->may_use_svm_) users.emplace_back(*event);
    }
  for (const Ref<Event> &event : users) event->wait();
}

void Queue::append(Event &event, bool has_wait_list) {
  event.sequence_ = next_sequence_++;
  event.follows_all_earlier_ = in_order();
  if (!in_order())
    order_out_of_order(event, has_wait_list);
  else if (newest_ && !newest_->passed_)
    event.unmet_.fetch_add(1, std::memory_order_relaxed);
  event.follows_ = event.follows_all_earlier_ ? event.sequence_ : behind_barrier_;
  if (event.type() == CL_COMMAND_BARRIER) behind_barrier_ = next_sequence_;
  event.older_ = newest_;
  (newest_ ? newest_->newer_ : oldest_) = &event;
  newest_ = &event;
}

void Queue::order_out_of_order(Event &event, bool has_wait_list) {
  const bool is_barrier = event.type() == CL_COMMAND_BARRIER;
  event.follows_all_earlier_ = !has_wait_list && (is_barrier || event.type() == CL_COMMAND_MARKER);
  if (event.follows_all_earlier_) {
    for (Event *earlier = newest_; earlier; earlier = earlier->follows_all_earlier_ ? nullptr : earlier->older_)
      event.depend_on(*earlier, false);
  } else if (barrier_) {
    event.depend_on(*barrier_, false);
  }
  if (is_barrier) barrier_ = &event;
}

Event *Queue::retire(Event &event, cl_int status) {
  const std::lock_guard lock(mutex_);
  (event.older_ ? event.older_->newer_ : oldest_) = event.newer_;
  (event.newer_ ? event.newer_->older_ : newest_) = event.older_;
  if (barrier_ == &event) barrier_ = nullptr;
  event.status_ = status;
  return in_order() && !std::exchange(event.passed_, true) ? event.newer_ : nullptr;
}

Event *Queue::pass(Event &event) {
  const std::lock_guard lock(mutex_);
  return std::exchange(event.passed_, true) ? nullptr : event.newer_;
}

Ref<Event> Queue::unfinished_just_before(Event &event) {
  const std::lock_guard lock(mutex_);
  return pipelined_ && event.older_ ? Ref<Event>(*event.older_) : Ref<Event>();
}

cl_int Queue::finish() {
  require_usable();
  uint64_t end = UINT64_MAX;
  while (const Ref<Event> event = unfinished_before(end)) event->wait();
  if (observer) observer->seen(*this);
  context_->stale_memory().accept({serial_, std::this_thread::get_id()});
  return take_fault();
}

Ref<Event> Queue::unfinished_before(uint64_t &end) {
  const std::lock_guard lock(mutex_);
  end = std::min(end, next_sequence_);
  if (!oldest_ || oldest_->sequence_ >= end) return {};
  return newest_->follows_all_earlier_ && newest_->sequence_ < end ? *newest_ : *oldest_;
}

cl_int Queue::take_fault() {
  if (first_failed_ == never) return CL_SUCCESS;
  const std::lock_guard lock(mutex_);
  if (told_at_ == never) told_at_ = next_sequence_;
  if (fault_.thread == std::this_thread::get_id()) return std::exchange(fault_, {}).code;
  return std::exchange(fault_.told_to_others, true) ? CL_SUCCESS : fault_.code;
}

void Queue::note_failure(const Event &event, cl_int status) {
  const std::lock_guard lock(mutex_);
  const bool is_news = event.sequence_ >= told_at_;
  first_failed_ = is_news ? event.sequence_ : std::min<uint64_t>(first_failed_, event.sequence_);
  // The application knows what it has cancelled.
  if (is_news) told_at_ = event.cancelled_ ? next_sequence_ : never;
  if (event.cancelled_) return;
  const bool keeps_cause = !is_news && fault_.code != CL_SUCCESS;
  fault_ = {keeps_cause ? fault_.code : status, event.thread_};
}

void Queue::note_told(const Event &failed) {
  const std::lock_guard lock(mutex_);
  if (told_at_ == never && failed.sequence_ >= first_failed_) told_at_ = next_sequence_;
}

} // namespace runnel
