#pragma once

#include "runtime/event.h"

namespace runnel {

/// Once a command has failed, so do those that follow it, up to the first that the application enqueues after it has
/// been told.
class Queue final : public Object<_cl_command_queue> {
public:
  static constexpr HandleTraits traits{"command queue", CL_INVALID_COMMAND_QUEUE, ObjectKind::Queue};

  Queue(Context &context, Device &device, cl_command_queue_properties properties,
        std::vector<cl_queue_properties> property_list);

  Context &context() const { return *context_; }
  Device &device() const { return *device_; }
  Stream &stream() const { return *stream_; }
  cl_command_queue_properties properties() const { return properties_; }
  std::span<const cl_queue_properties> property_list() const { return property_list_; }

  /// The command goes to the device as soon as its dependencies allow, so there is never anything to flush.
  Ref<Event> enqueue(cl_command_type type, Command &&command, std::span<const cl_event> waits,
                     Interest interest = Interest::None);
  struct Step {
    cl_command_type type;
    std::shared_ptr<const Command> command; ///< Whose memory has been reserved.
  };
  /// Enqueues a command buffer's steps, to run in order with nothing between them. Gives an event only on request.
  Ref<Event> enqueue(std::span<const Step> steps, std::span<const cl_event> waits, Interest interest);
  /// Waits for those commands of the context that may reach shared virtual memory.
  static void await_users_of_svm(const Context &context);
  /// Waits for all commands enqueued so far, and returns take_fault().
  cl_int finish();
  /// The error of a command that failed since the last call, or CL_SUCCESS. If another thread asks first, the one that
  /// enqueued the command still gets it too.
  cl_int take_fault();

  /// For fork(): locks all queues, and unlocks them on each side. The child abandons each context that was at work.
  static void lock_all();
  static void unlock_all(bool in_child);

  bool in_order() const { return !(properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  /// The command that was only Ordered when this one had its turn, unless it has ended since.
  Ref<Event> unfinished_just_before(Event &event);

private:
  friend class Event;

  static constexpr uint64_t never = UINT64_MAX;

  struct Fault {
    cl_int code = CL_SUCCESS;
    std::thread::id thread;
    bool told_to_others = false;
  };

  ~Queue() override;
  void require_usable() const;
  void note_failure(const Event &event, cl_int status);
  void note_told(const Event &failed);
  bool follows_failure(const Event &event) const {
    return first_failed_ < event.follows_ && event.sequence_ < told_at_;
  }
  bool precedes_failure(const Event &event) const { return first_failed_ != never && event.sequence_ < first_failed_; }

  /// All that may throw comes before anything else changes.
  void make_room_for_waits(Event &event, std::span<const cl_event> waits);
  void append(Event &event, bool has_wait_list);
  void order_out_of_order(Event &event, bool has_wait_list);
  /// Returns the command that is next in line behind an Ordered one, unless that has had its turn already.
  Event *pass(Event &event);
  /// Gives the event its final status. Returns the command that was next in line behind it, if any.
  Event *retire(Event &event, cl_int status);
  /// The unfinished command to wait for next, among those before `end`.
  Ref<Event> unfinished_before(uint64_t &end);

  Ref<Context> context_;
  Ref<Device> device_;
  cl_command_queue_properties properties_;
  std::vector<cl_queue_properties> property_list_;
  std::unique_ptr<Stream> stream_;
  bool pipelined_;      ///< Whether a command may go to the stream before the one ahead of it has ended.
  uint64_t serial_ = 0; ///< No other queue ever has it.

  std::mutex mutex_;
  uint64_t next_sequence_ = 0;
  Event *oldest_ = nullptr; ///< Of the unfinished commands, each of which holds a reference to itself.
  Event *newest_ = nullptr;
  Event *barrier_ = nullptr;                  ///< The newest unfinished one, in an out-of-order queue.
  uint64_t behind_barrier_ = 0;               ///< How many commands there were up to the newest barrier.
  std::atomic<uint64_t> first_failed_{never}; ///< A sequence number, like the next.
  std::atomic<uint64_t> told_at_{0};          ///< Of the first command after the application learnt of that.
  Fault fault_;
};

} // namespace runnel
