#include "runtime/queue.h"

#include "runtime/migration.h"
#include "runtime/observer.h"

namespace runnel {

Queue::Queue(Context &context, Device &device, cl_command_queue_properties properties,
             std::vector<cl_queue_properties> property_list)
    : Object(ObjectKind::Queue), context_(context), device_(device), properties_(properties),
      property_list_(std::move(property_list)), stream_(device.open_stream()),
      pipelined_(in_order() && stream_->orders_commands()) {
  if (observer) observer->queue_created(*this);
}

Ref<Event> Queue::enqueue(cl_command_type type, Command &&command, std::span<const cl_event> waits, Interest interest) {
  if (context_->migrates()) reserve_memory(command, *device_);
  Ref<Event> event = make_ref<Event>(*this, type, std::move(command));
  event->has_audience_ = interest != Interest::None;
  if (pipelined_) event->ahead_in_queue_.reserve(waits.size());
  event->retain(); // Until it ends.
  for (cl_event earlier : waits) event->depend_on(*static_cast<Event *>(earlier), true);
  append(*event, !waits.empty());
  if (observer) observer->enqueued(*event, waits);
  event->run_when_satisfied(interest == Interest::Blocks);
  return event;
}

void Queue::append(Event &event, bool has_wait_list) {
  const std::lock_guard lock(mutex_);
  event.sequence_ = next_sequence_++;
  event.follows_all_earlier_ = in_order();
  if (!in_order())
    order_out_of_order(event, has_wait_list);
  else if (newest_ && !newest_->passed_)
    event.unmet_.fetch_add(1, std::memory_order_relaxed);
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

void Queue::finish() {
  uint64_t end = UINT64_MAX;
  while (const Ref<Event> event = unfinished_before(end)) event->wait();
  if (observer) observer->seen(*this);
}

Ref<Event> Queue::unfinished_before(uint64_t &end) {
  const std::lock_guard lock(mutex_);
  end = std::min(end, next_sequence_);
  if (!oldest_ || oldest_->sequence_ >= end) return {};
  return newest_->follows_all_earlier_ && newest_->sequence_ < end ? *newest_ : *oldest_;
}

cl_int Queue::take_fault() {
  return fault_.load(std::memory_order_relaxed) == CL_SUCCESS ? CL_SUCCESS : fault_.exchange(CL_SUCCESS);
}

} // namespace runnel
