#include "runtime/command_buffer.h"

#include "runtime/migration.h"
#include "support/error.h"

namespace runnel {

cl_command_buffer_state_khr CommandBuffer::state() const {
  if (!is_final_) return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
  return incomplete_ ? CL_COMMAND_BUFFER_STATE_FINALIZED_KHR : CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
}

std::shared_ptr<const Command> CommandBuffer::prepare(std::optional<Command> command) const {
  if (!command) return nullptr;
  if (context().migrates()) reserve_memory(*command, queue->device());
  return std::make_shared<const Command>(std::move(*command));
}

size_t CommandBuffer::add(cl_command_type type, std::optional<Command> command) {
  recorded_.push_back({type, prepare(std::move(command))});
  incomplete_ += !recorded_.back().command;
  return recorded_.size() - 1;
}

MutableDispatch &CommandBuffer::add_dispatch(size_t step) {
  MutableDispatch &dispatch = dispatches_.emplace_back();
  dispatch.kind = ObjectKind::MutableCommand;
  dispatch.buffer = this;
  dispatch.step = step;
  return dispatch;
}

void CommandBuffer::finalise() {
  require(!std::exchange(is_final_, true), CL_INVALID_OPERATION, "the command buffer has been finalised already");
}

std::shared_ptr<const CommandBuffer::Steps> CommandBuffer::swap(size_t step,
                                                                std::shared_ptr<const Command> &command) noexcept {
  incomplete_ += !command - !recorded_[step].command;
  recorded_[step].command.swap(command);
  return std::exchange(steps_, nullptr);
}

std::shared_ptr<const CommandBuffer::Steps> CommandBuffer::steps() {
  if (steps_) return steps_;
  Steps steps;
  std::ranges::copy_if(recorded_, std::back_inserter(steps),
                       [](const Queue::Step &step) { return !std::holds_alternative<Marker>(*step.command); });
  // Only a device with a stream of its own gains from knowing a series.
  for (size_t first = 0, end = 0; first < steps.size() && queue->device().own_memory(); first = end + 1) {
    for (end = first; end < steps.size() && std::holds_alternative<Launch>(*steps[end].command);) ++end;
    if (end - first < 2) continue;
    std::shared_ptr<LaunchSeries> &series = series_[first];
    if (!series || series->length != end - first) series = std::make_shared<LaunchSeries>(end - first);
    for (size_t index = first; index < end; ++index) {
      Launch launch = std::get<Launch>(*steps[index].command);
      launch.series = series;
      launch.place_in_series = index - first;
      steps[index].command = std::make_shared<const Command>(std::move(launch));
    }
  }
  return steps_ = std::make_shared<const Steps>(std::move(steps));
}

} // namespace runnel
