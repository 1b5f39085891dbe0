#pragma once

#include "runtime/command.h"

#include <forward_list>

namespace runnel {

class Queue;

/// What the application will do about a command's end.
enum class Interest : uint8_t { None, HoldsEvent, Blocks };

/// A node of the dependency graph: an enqueued command and its status, or a user event.
class Event final : public Object<_cl_event> {
public:
  static constexpr HandleTraits traits{"event", CL_INVALID_EVENT, ObjectKind::Event};

  struct Callback {
    void(CL_CALLBACK *function)(cl_event, cl_int, void *);
    void *user_data;
    cl_int status; ///< CL_SUBMITTED, CL_RUNNING or CL_COMPLETE.
  };

  /// A user event.
  explicit Event(Context &context);
  Event(Queue &queue, cl_command_type type, Command &&command);
  /// For one step of a command buffer, whose command other runs share.
  Event(Queue &queue, cl_command_type type, std::shared_ptr<const Command> command, bool is_profiled);

  Context &context() const { return context_; }
  /// Null for a user event.
  Queue *queue() const { return queue_.get(); }
  cl_command_type type() const { return type_; }
  /// Its position among the commands of its queue.
  uint64_t sequence() const { return sequence_; }
  /// Whether it cannot end before all earlier commands of its queue have.
  bool follows_all_earlier() const { return follows_all_earlier_; }

  cl_int status() const { return status_.load(std::memory_order_acquire); }
  bool ended() const { return status() <= CL_COMPLETE; }
  /// Whether its times are taken, and whether the application may ask for them.
  bool is_timed() const { return is_timed_; }
  bool profiled() const { return profiled_; }
  /// When it reached a status, in the nanoseconds of host_time().
  cl_ulong time_of(cl_int status) const { return times_[status]; }

  void add_callback(const Callback &callback);
  /// Returns when it has ended. Its device may use the thread meanwhile.
  void wait();
  /// The status, for the application, which then knows of a failure and may go on past it.
  cl_int tell_status();
  /// Ends a user event. Fails if that has been done already.
  bool set_user_status(cl_int status);

  // For devices. After finish or fail, the event and its command may be gone.
  /// As it was enqueued.
  const Command &command() const { return shared_command_ ? *shared_command_ : *command_; }
  /// Keeps a command that was made from that one until the event ends. For whoever is submitting the event.
  Command &keep_for_run(Command made) { return made_for_run_.emplace_front(std::move(made)); }
  void start();
  void finish();
  void fail(const std::exception_ptr &failure);
  /// Blocks the thread until the event has ended.
  void sleep();
  /// Whether the application can learn of its end apart from that of later commands.
  bool has_audience() const { return interest_ != Interest::None; }
  /// Whether a callback, another command or a sleeping thread waits for it.
  bool is_awaited() const { return observed_ || slept_on_; }
  /// Gives a timed command the times that its device measured.
  void set_times(cl_ulong start, cl_ulong end);
  /// Continues Stream::submit with a step that may block: on a thread that is about to wait for the command anyway,
  /// or else in the background.
  Stream::Progress run_blocking(std::function<Stream::Progress()> step);
  /// For such a step: waits for the commands ahead of it that were only Ordered.
  void wait_for_earlier();
  /// Has `step` called with the final status, while the command still holds its objects and before anyone sees that.
  void at_end(std::function<void(cl_int)> step) { at_end_ = std::move(step); }
  /// Once what is submitted next has finished, the command does not end, but goes on with `step` as if that were
  /// Stream::submit.
  void continue_with(std::function<Stream::Progress()> step) { sequel_ = std::move(step); }

private:
  friend class Queue;
  class ReadyList;

  ~Event() override;
  /// To be called with the mutex held, before adding a callback or a dependent.
  cl_int observe_status();
  void depend_on(Event &earlier, bool inherit_failure);
  /// Notes that a dependency has ended with an error.
  void inherit_failure_of(const Event &earlier);
  /// Counts off one dependency, and says whether it was the last.
  bool satisfy_one() { return unmet_.fetch_sub(1, std::memory_order_acq_rel) == 1; }
  void run_when_satisfied();
  /// Returns the command's final status if it has one already.
  std::optional<cl_int> submit(ReadyList &ready);
  /// The same, for any step of the submission.
  template <class Step> std::optional<cl_int> attempt(const Step &step, ReadyList &ready);
  /// Throws if an earlier failure would make the command's result wrong.
  void require_sound_inputs();
  /// Keeps a failure from being followed by successes with stale data, and returns the final status.
  cl_int settle_outputs(cl_int status) noexcept;
  StaleMemory::Origin origin() const;
  void advance(cl_int status);
  void end(cl_int status, ReadyList &ready);
  void end_and_run_dependents(cl_int status);
  void post_due_callbacks();
  /// Makes the failure known, and returns its code.
  cl_int report(const std::exception_ptr &failure);

  struct Dependent {
    Event *event;
    bool inherits_failure;
  };

  Ref<Queue> queue_;
  Ref<Context> user_context_; ///< A command's context is held by its queue.
  Context &context_;
  cl_command_type type_;
  bool profiled_ = false, is_timed_ = false;
  bool follows_all_earlier_ = false;
  bool may_use_svm_ = false;
  Interest interest_ = Interest::None;
  bool may_block_ = false; ///< Whether the thread that is submitting it may.
  bool passed_ = false;    ///< Whether the next in an in-order queue has had its turn, under that queue's mutex.
  std::atomic<bool> user_status_set_{false};
  std::atomic<bool> dependency_failed_{false};
  std::atomic<bool> cancelled_{false}; ///< Whether it is or waits for a user event that was given an error.
  std::atomic<bool> observed_{false};  ///< Whether it has ever had a callback or a dependent.
  std::atomic<bool> slept_on_{false};
  std::atomic<cl_int> status_;
  std::atomic<uint32_t> unmet_{1}; ///< Dependencies, and one more until it has been enqueued.
  uint64_t sequence_ = 0;
  uint64_t follows_ = 0; ///< A failure among this many of its queue's first commands is its own too.
  std::thread::id thread_ = std::this_thread::get_id();
  std::array<cl_ulong, CL_QUEUED + 1> times_{};
  std::optional<const Command> command_; ///< None for a user event, or once it has ended.
  std::shared_ptr<const Command> shared_command_;
  Ref<Event> first_step_; ///< For the end of a command buffer, which is said to have started with that.
  std::forward_list<Command> made_for_run_;
  std::function<void(cl_int)> at_end_;
  std::function<Stream::Progress()> sequel_;
  /// Taken at the start if some memory is stale then, which its success may mend.
  std::vector<StaleMemory::Bytes> outputs_;
  /// Those of its wait list that its pipelined queue puts first anyway, so that only their failure matters.
  std::vector<Ref<Event>> ahead_in_queue_;

  Event *older_ = nullptr; ///< Among its queue's unfinished commands, under that queue's mutex.
  Event *newer_ = nullptr;
  Event *next_ready_ = nullptr;

  std::mutex mutex_;
  std::vector<Dependent> dependents_;
  std::vector<Callback> callbacks_;
};

/// Nanoseconds on the clock of profiling, clGetHostTimer and clGetDeviceAndHostTimer.
cl_ulong host_time();

} // namespace runnel
