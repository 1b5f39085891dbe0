#pragma once

#include "runtime/kernel.h"
#include "runtime/queue.h"
#include "support/newer_opencl.h"

#include <deque>

namespace runnel {

inline constexpr cl_mutable_dispatch_fields_khr all_mutable_fields =
    CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR | CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR |
    CL_MUTABLE_DISPATCH_ARGUMENTS_KHR | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

class CommandBuffer;

/// What a recorded launch was made from, so that it can be made again with changes.
struct MutableDispatch : _cl_mutable_command_khr {
  static constexpr HandleTraits traits{"mutable command", CL_INVALID_MUTABLE_COMMAND_KHR, ObjectKind::MutableCommand};

  struct Settings {
    Ref<Kernel> kernel; ///< A clone, with the arguments.
    NDRange range;      ///< With the local size as it was given.
  };

  ~MutableDispatch() { kind = ObjectKind::Destroyed; }

  CommandBuffer *buffer = nullptr;
  size_t step = 0;
  Ref<Kernel> original;
  std::vector<cl_properties> properties;
  cl_mutable_dispatch_fields_khr fields = all_mutable_fields;
  Settings settings;
};

/// Commands that are checked once and enqueued many times. They run in the order of their recording, which meets
/// whatever sync points say.
class CommandBuffer final : public Object<_cl_command_buffer_khr> {
public:
  static constexpr HandleTraits traits{"command buffer", CL_INVALID_COMMAND_BUFFER_KHR, ObjectKind::CommandBuffer};
  using Steps = std::vector<Queue::Step>;

  CommandBuffer(Queue &queue, std::vector<cl_properties> properties, cl_bitfield flags, cl_bitfield asserts)
      : Object(ObjectKind::CommandBuffer), queue(queue), properties(std::move(properties)), flags(flags),
        asserts(asserts) {}

  Context &context() const { return queue->context(); }

  const Ref<Queue> queue;
  const std::vector<cl_properties> properties;
  const cl_command_buffer_flags_khr flags;
  const cl_bitfield asserts;
  /// For all the functions below, and for the dispatches.
  std::mutex mutex;

  cl_command_buffer_state_khr state() const;
  size_t size() const { return recorded_.size(); }
  /// No command stands for a launch that lacks arguments. Returns its index.
  size_t add(cl_command_type type, std::optional<Command> command);
  MutableDispatch &add_dispatch(size_t step);
  void finalise();
  /// Runs that have been enqueued keep the old command. Returns the steps that it outdates, or null.
  std::shared_ptr<const Steps> swap(size_t step, std::shared_ptr<const Command> &command) noexcept;
  /// Reserves the command's memory.
  std::shared_ptr<const Command> prepare(std::optional<Command> command) const;
  /// Only for an executable buffer.
  std::shared_ptr<const Steps> steps();

private:
  bool is_final_ = false;
  size_t incomplete_ = 0;
  Steps recorded_;
  std::shared_ptr<const Steps> steps_; ///< Null after a change.
  /// By their first step. They outlast changes, with all that a device keeps for them.
  std::map<size_t, std::shared_ptr<LaunchSeries>> series_;
  std::deque<MutableDispatch> dispatches_;
};

} // namespace runnel
