#include "api/enqueue.h"

#include "api/memory_rules.h"

#include <algorithm>

namespace runnel::api {
namespace {

void require_success(Event &blocking, WaitList waits) {
  if (blocking.status() == CL_COMPLETE) return;
  const cl_int fault = blocking.queue()->take_fault();
  require(
      std::ranges::none_of(waits, [](cl_event earlier) { return static_cast<Event *>(earlier)->tell_status() < 0; }),
      CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event of the wait list ended with an error");
  fail(CL_OUT_OF_RESOURCES, "a command of this queue failed with error {}", fault ? fault : blocking.status());
}

} // namespace

WaitList wait_list(const Queue &queue, cl_uint count, const cl_event *events) {
  require((count == 0) == (events == nullptr), CL_INVALID_EVENT_WAIT_LIST, "the wait list is {}, but its length is {}",
          events ? "given" : "null", count);
  for (cl_uint i = 0; i < count; ++i) {
    const Event *event = try_lookup<Event>(events[i]);
    require(event, CL_INVALID_EVENT_WAIT_LIST, "entry {} of the wait list is not a valid event", i);
    require(&event->context() == &queue.context(), CL_INVALID_CONTEXT,
            "entry {} of the wait list belongs to another context", i);
  }
  return {events, count};
}

void locate(Place &place, const Queue &queue) {
  if (!queue.context().migrates() || (place.memory && place.memory->residence())) return;
  const auto block = queue.context().svm().find(place.address);
  if (!block) return;
  const DeviceMemory *own = queue.device().own_memory();
  require(!block->space || block->space == own, CL_INVALID_VALUE,
          "{} is in the memory of a GPU, which only its own queues reach", static_cast<void *>(place.address));
  place.on_device = block->space || (block->is_managed && block->device->own_memory() == own);
}

void submit(Queue &queue, cl_command_type type, Command &&command, WaitList waits, cl_event *event, cl_bool blocking) {
  if (auto *copy = std::get_if<Copy>(&command)) locate(copy->from, queue), locate(copy->to, queue);
  const Interest interest = blocking ? Interest::Blocks : event ? Interest::HoldsEvent : Interest::None;
  Ref<Event> enqueued = queue.enqueue(type, std::move(command), waits, interest);
  if (blocking) {
    enqueued->wait();
    require_success(*enqueued, waits);
  }
  if (!event) return;
  *event = to_user(std::move(enqueued));
  if (observer) observer->created("a clEnqueue function", **event);
}

void *submit_map(Queue &queue, cl_command_type type, Memory &memory, const Mapping &mapping, WaitList waits,
                 cl_event *event, cl_bool blocking) {
  require_valid_map_flags(mapping.flags);
  if (mapping.flags & CL_MAP_READ) require_host_readable(memory);
  if (mapping.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) require_host_writable(memory);
  void *address = memory.add_mapping(mapping);
  try {
    submit(queue, type, Handover::map(memory, mapping), waits, event, blocking);
  } catch (...) {
    memory.take_mapping(address);
    throw;
  }
  return address;
}

} // namespace runnel::api
