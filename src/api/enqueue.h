#pragma once

#include "api/guard.h"
#include "runtime/queue.h"

namespace runnel::api {

/// Checked handles of events of one context.
using WaitList = std::span<const cl_event>;

WaitList wait_list(const Queue &queue, cl_uint count, const cl_event *events);

/// Notes whether the queue's device has the place in its own memory, as it may if that is unified memory. Throws if
/// only another device reaches it.
void locate(Place &place, const Queue &queue);

/// Enqueues the command, waits for it if `blocking`, and gives the application its event if it asks.
void submit(Queue &queue, cl_command_type type, Command &&command, WaitList waits, cl_event *event,
            cl_bool blocking = CL_FALSE);

/// Records the mapping and submits its command. Checks the flags, but not the range.
void *submit_map(Queue &queue, cl_command_type type, Memory &memory, const Mapping &mapping, WaitList waits,
                 cl_event *event, cl_bool blocking);

} // namespace runnel::api
