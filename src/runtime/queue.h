#pragma once

#include "runtime/event.h"

namespace runnel {

/// What the application will do about a command's end.
enum class Interest : uint8_t { None, HoldsEvent, Blocks };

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
  /// Waits for all commands enqueued so far.
  void finish();
  /// The error of a command that failed on the device since the last call, or CL_SUCCESS.
  cl_int take_fault();

  bool in_order() const { return !(properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  /// The command that was only Ordered when this one had its turn, unless it has ended since.
  Ref<Event> unfinished_just_before(Event &event);

private:
  friend class Event;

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
  bool pipelined_; ///< Whether a command may go to the stream before the one ahead of it has ended.
  std::atomic<cl_int> fault_{CL_SUCCESS};

  std::mutex mutex_;
  uint64_t next_sequence_ = 0;
  Event *oldest_ = nullptr; ///< Of the unfinished commands, each of which holds a reference to itself.
  Event *newest_ = nullptr;
  Event *barrier_ = nullptr; ///< The newest unfinished one, in an out-of-order queue.
};

} // namespace runnel
