#include "runtime/event.h"

#include "runtime/background.h"
#include "runtime/failure.h"
#include "runtime/migration.h"
#include "runtime/notifier.h"
#include "runtime/observer.h"
#include "runtime/profile_log.h"
#include "runtime/queue.h"
#include "runtime/threads.h"
#include "support/error.h"

#include <algorithm>

namespace runnel {
namespace {

void call(const Event::Callback &callback, Event &event, cl_int reached) {
  if (observer) observer->seen(event);
  if (reached < 0) event.tell_status();
  callback.function(&event, reached < 0 ? reached : callback.status, callback.user_data);
}

/// Whether the command is a kernel that may read stale memory. If so, all that it may write becomes stale too.
bool pass_on_staleness(const Command &command, Context &context, std::thread::id thread) noexcept try {
  StaleMemory &stale = context.stale_memory();
  if (!stale.any()) return false;
  const StaleMemory::Origin kernel{.thread = thread}; // With no queue, as it gives no error on any.
  bool reads_stale = false;
  const auto read = [&](const Memory &memory) {
    if (!(memory.flags() & CL_MEM_WRITE_ONLY)) reads_stale |= stale.refuses({memory.data(), memory.size()}, kernel);
  };
  if (const auto *call = std::get_if<HostCall>(&command)) {
    for (const Ref<Memory> &memory : call->memories) read(*memory);
  } else if (const auto *launch = std::get_if<Launch>(&command)) {
    for (const Launch::BoundMemory &bound : launch->memories) read(*bound.memory);
    if (launch->uses_svm)
      for (const SvmHeap::Block &block : context.svm().blocks())
        reads_stale |= stale.refuses({block.begin, block.size}, kernel);
  }
  if (reads_stale)
    for (const StaleMemory::Bytes bytes : outputs_of(command, context.svm())) stale.add(bytes, kernel, false);
  return reads_stale;
} catch (const std::bad_alloc &) {
  return true;
}

} // namespace

/// Commands whose dependencies have all ended. Working through a list keeps long chains off the stack.
class Event::ReadyList {
public:
  void push(Event &event) {
    *end_ = &event;
    end_ = &event.next_ready_;
  }

  void run() {
    while (Event *event = first_) {
      first_ = event->next_ready_;
      if (!first_) end_ = &first_;
      if (const std::optional<cl_int> status = event->submit(*this)) event->end(*status, *this);
    }
  }

private:
  Event *first_ = nullptr;
  Event **end_ = &first_;
};

Event::Event(Context &context)
    : Object(ObjectKind::Event), user_context_(context), context_(context), type_(CL_COMMAND_USER),
      status_(CL_SUBMITTED) {}

Event::Event(Queue &queue, cl_command_type type, Command &&command)
    : Object(ObjectKind::Event), queue_(queue), context_(queue.context()), type_(type),
      profiled_(queue.properties() & CL_QUEUE_PROFILING_ENABLE), is_timed_(profiled_ || profile::is_on()),
      status_(CL_QUEUED), command_(std::move(command)) {
  if (profiled_) times_[CL_QUEUED] = host_time();
}

Event::Event(Queue &queue, cl_command_type type, std::shared_ptr<const Command> command, bool is_profiled)
    : Object(ObjectKind::Event), queue_(queue), context_(queue.context()), type_(type), profiled_(is_profiled),
      is_timed_(profiled_ || profile::is_on()), status_(CL_QUEUED), shared_command_(std::move(command)) {
  if (profiled_) times_[CL_QUEUED] = host_time();
}

Event::~Event() {
  if (observer) observer->destroyed(*this);
}

// Whoever changes the status then reads observed_, so one of the two threads is sure to see the other.
cl_int Event::observe_status() {
  observed_ = true;
  if (queue_) queue_->stream().hurry();
  return status_;
}

cl_int Event::tell_status() {
  const cl_int reached = status();
  if (reached < 0 && queue_) queue_->note_told(*this);
  return reached;
}

void Event::add_callback(const Callback &callback) {
  // After a fork, the mutex of an event that has just ended may be locked for good.
  if (ended()) return call(callback, *this, status());
  std::unique_lock lock(mutex_);
  const cl_int reached = observe_status();
  if (reached > callback.status) return callbacks_.push_back(callback);
  lock.unlock();
  call(callback, *this, reached);
}

void Event::post_due_callbacks() {
  std::unique_lock lock(mutex_);
  const cl_int reached = status();
  const auto is_due = [&](const Callback &callback) { return reached <= callback.status; };
  for (auto due = callbacks_.begin(); (due = std::ranges::find_if(callbacks_, is_due)) != callbacks_.end();) {
    const Callback callback = *due;
    callbacks_.erase(due);
    lock.unlock();
    try {
      notify_later([callback, reached, event = Ref<Event>(*this)] { call(callback, *event, reached); });
    } catch (const std::bad_alloc &) {
      call(callback, *this, reached);
    }
    lock.lock();
  }
}

void Event::depend_on(Event &earlier, bool inherit_failure) {
  cl_int reached = earlier.status();
  if (reached > CL_COMPLETE && queue_->pipelined_ && earlier.queue() == queue())
    return ahead_in_queue_.push_back(earlier);
  if (reached > CL_COMPLETE) {
    const std::lock_guard lock(earlier.mutex_);
    reached = earlier.observe_status();
    if (reached > CL_COMPLETE) try {
        earlier.dependents_.push_back({this, inherit_failure});
        unmet_.fetch_add(1, std::memory_order_relaxed);
      } catch (const std::bad_alloc &) {
        dependency_failed_ = true;
      }
  }
  if (reached < 0 && inherit_failure) inherit_failure_of(earlier);
}

void Event::inherit_failure_of(const Event &earlier) { (earlier.cancelled_ ? cancelled_ : dependency_failed_) = true; }

void Event::run_when_satisfied() {
  if (!satisfy_one()) return;
  may_block_ = interest_ == Interest::Blocks;
  ReadyList ready;
  ready.push(*this);
  ready.run();
}

template <class Step> std::optional<cl_int> Event::attempt(const Step &step, ReadyList &ready) {
  // The device may end the command, and so its queue, before the step has returned.
  const Ref<Event> kept = context_.migrates() || queue_->pipelined_ ? Ref<Event>(*this) : Ref<Event>();
  try {
    Stream::Progress progress = step();
    while (progress == Stream::Progress::Finished && sequel_) progress = std::exchange(sequel_, {})();
    if (progress == Stream::Progress::Finished) return CL_COMPLETE;
    Event *next = kept && progress == Stream::Progress::Ordered && queue_->pipelined_ ? queue_->pass(*this) : nullptr;
    if (next && next->satisfy_one()) ready.push(*next);
    return std::nullopt;
  } catch (...) {
    return report(std::current_exception());
  }
}

std::optional<cl_int> Event::submit(ReadyList &ready) {
  for (; !ahead_in_queue_.empty(); ahead_in_queue_.pop_back())
    if (ahead_in_queue_.back()->status() < 0) inherit_failure_of(*ahead_in_queue_.back());
  if (dependency_failed_) cancelled_ = false;
  if (dependency_failed_ || cancelled_) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  const auto step = [&] {
    require_sound_inputs();
    if (context_.stale_memory().any()) outputs_ = outputs_of(command(), context_.svm());
    // A read may follow it to the device before it has ended.
    if (queue_->pipelined_) pass_on_staleness(command(), context_, thread_);
    advance(CL_SUBMITTED);
    if (observer) observer->starts(*this);
    return context_.migrates() ? migrate_and_submit(*this) : queue_->stream().submit(*this, command());
  };
  return attempt(step, ready);
}

StaleMemory::Origin Event::origin() const { return {queue_->serial_, thread_}; }

void Event::require_sound_inputs() {
  StaleMemory &stale = context_.stale_memory();
  require(!stale.any() || !stale.refuses(source_of(command(), context_.svm()), origin()),
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "it reads memory that a failed command was to write. After clFinish, the old contents can be read");
  require(!queue_->follows_failure(*this), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "an earlier command of its queue has failed");
}

cl_int Event::settle_outputs(cl_int status) noexcept {
  StaleMemory &stale = context_.stale_memory();
  // It may have gone to the device before the one ahead of it failed.
  if (status == CL_COMPLETE && queue_->pipelined_ && queue_->follows_failure(*this))
    status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (status == CL_COMPLETE) {
    if (!pass_on_staleness(command(), context_, thread_) && !outputs_.empty() && !queue_->precedes_failure(*this))
      for (const StaleMemory::Bytes bytes : outputs_) stale.remove(bytes);
    return status;
  }
  queue_->note_failure(*this, status);
  if (interest_ == Interest::Blocks) return status; // Its own call returns the error.
  try {
    if (outputs_.empty()) outputs_ = outputs_of(command(), context_.svm());
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): the queue still fails what follows.
  }
  for (const StaleMemory::Bytes bytes : outputs_) stale.add(bytes, origin(), cancelled_);
  return status;
}

Stream::Progress Event::run_blocking(std::function<Stream::Progress()> step) {
  if (may_block_) return step();
  run_in_background([this, step = std::move(step)] {
    may_block_ = true;
    ReadyList ready;
    if (const std::optional<cl_int> status = attempt(step, ready)) end(*status, ready);
    ready.run();
  });
  return Stream::Progress::Pending;
}

void Event::wait_for_earlier() {
  while (const Ref<Event> earlier = queue_->unfinished_just_before(*this)) earlier->wait();
}

void Event::set_times(cl_ulong start, cl_ulong end) {
  times_[CL_RUNNING] = start;
  times_[CL_COMPLETE] = end;
}

void Event::advance(cl_int status) {
  if (profiled_ || (is_timed_ && status == CL_RUNNING)) times_[status] = host_time();
  // A callback that is being added just now may be missed, and is then called at the next change of status.
  status_.store(status, std::memory_order_release);
  if (observed_.load(std::memory_order_relaxed)) post_due_callbacks();
}

void Event::start() { advance(CL_RUNNING); }

void Event::finish() {
  if (!sequel_) return end_and_run_dependents(CL_COMPLETE);
  may_block_ = false;
  ReadyList ready;
  if (const std::optional<cl_int> status = attempt([] { return Stream::Progress::Finished; }, ready))
    end(*status, ready);
  ready.run();
}

void Event::fail(const std::exception_ptr &failure) { end_and_run_dependents(report(failure)); }

cl_int Event::report(const std::exception_ptr &failure) {
  return report_failure("an enqueued command", failure, &context_);
}

bool Event::set_user_status(cl_int status) {
  if (user_status_set_.exchange(true)) return false;
  cancelled_ = status < 0;
  if (context_.is_abandoned()) return status_ = status, true;
  retain();
  end_and_run_dependents(status);
  return true;
}

void Event::end_and_run_dependents(cl_int status) {
  ReadyList ready;
  end(status, ready);
  ready.run();
}

void Event::end(cl_int status, ReadyList &ready) {
  if (is_timed_) {
    if (!times_[CL_COMPLETE]) times_[CL_COMPLETE] = host_time();
    if (!times_[CL_RUNNING]) times_[CL_RUNNING] = times_[CL_COMPLETE];
    if (const Ref<Event> first = std::exchange(first_step_, {}); first && status == CL_COMPLETE)
      for (const cl_int earlier : {CL_QUEUED, CL_SUBMITTED, CL_RUNNING}) times_[earlier] = first->times_[earlier];
    if (profile::is_on() && status == CL_COMPLETE) profile::note_command(*this, queue_->serial_);
  }
  if (at_end_) std::exchange(at_end_, {})(status);
  if (queue_) status = settle_outputs(status);
  // First, so that whoever sees the status can count on the command's objects having been let go.
  sequel_ = nullptr;
  made_for_run_.clear();
  command_.reset();
  shared_command_.reset();
  if (observer) observer->ends(*this);
  if (!queue_)
    status_ = status;
  else if (Event *next = queue_->retire(*this, status); next && next->satisfy_one())
    ready.push(*next);

  if (slept_on_) futex_wake(&status_);
  if (observed_) {
    post_due_callbacks();
    const std::lock_guard lock(mutex_);
    for (const auto &[dependent, inherits_failure] : std::exchange(dependents_, {})) {
      if (status < 0 && inherits_failure) dependent->inherit_failure_of(*this);
      if (dependent->satisfy_one()) ready.push(*dependent);
    }
  }
  release();
}

void Event::wait() {
  if (!ended()) queue_ ? queue_->stream().wait(*this) : sleep();
  if (observer) observer->seen(*this);
}

void Event::sleep() {
  slept_on_ = true;
  if (queue_) queue_->stream().hurry();
  for (cl_int seen = status_; seen > CL_COMPLETE; seen = status_) futex_wait(&status_, seen);
}

cl_ulong host_time() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

} // namespace runnel
