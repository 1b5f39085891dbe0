// cl_intel_unified_shared_memory, which is recorded as shared virtual memory.
#include "capture/record/followers.h"
#include "capture/record/submission.h"

namespace runnel::capture::record {
namespace {

/// What the host can touch is watched, as fine-grained memory is.
constexpr cl_svm_mem_flags closed = CL_MEM_READ_WRITE, open = closed | CL_MEM_SVM_FINE_GRAIN_BUFFER;

void *allocate_on_host(const ExtensionCall &call, cl_context context, Word, size_t size) {
  return add_svm(call.pass_on(), context, open, size, true);
}

template <cl_svm_mem_flags flags>
void *allocate_for_device(const ExtensionCall &call, cl_context context, cl_device_id, Word, size_t size) {
  return add_svm(call.pass_on(), context, flags, size, true);
}

cl_int free_memory(const ExtensionCall &call, cl_context, void *pointer) {
  forget_svm(pointer);
  return call.status();
}

cl_int set_argument(const ExtensionCall &call, cl_kernel kernel, cl_uint index, const void *pointer) {
  const cl_int status = call.status();
  if (status == CL_SUCCESS) note_pointer_argument(kernel, index, pointer);
  return status;
}

/// `index` is that of its last parameter, the event.
DriverCall with_event(const ExtensionCall &call, size_t index) {
  return [&call, index](cl_event *event) { return call.status_with(index, static_cast<Word>(event)); };
}

cl_int copy(const ExtensionCall &call, cl_command_queue queue, cl_bool blocking, void *to, const void *from,
            size_t size, cl_uint count, const cl_event *waits, cl_event *event) {
  return copy_svm({queue, count, waits, event, blocking != CL_FALSE}, to, from, size, with_event(call, 7));
}

cl_int fill(const ExtensionCall &call, cl_command_queue queue, void *to, const void *pattern, size_t pattern_size,
            size_t size, cl_uint count, const cl_event *waits, cl_event *event) {
  return fill_svm({queue, count, waits, event}, to, pattern, pattern_size, size, with_event(call, 7));
}

cl_int set_bytes(const ExtensionCall &call, cl_command_queue queue, void *to, cl_uchar value, size_t size,
                 cl_uint count, const cl_event *waits, cl_event *event) {
  return fill_svm({queue, count, waits, event}, to, &value, 1, size, with_event(call, 6));
}

cl_int hint(const ExtensionCall &call, cl_command_queue queue, Word, Word, Word, cl_uint count, const cl_event *waits,
            cl_event *event) {
  return pass_command({queue, count, waits, event}, with_event(call, 6));
}

} // namespace

Follower follower_of_unified_memory(std::string_view name) {
  constexpr std::pair<std::string_view, Follower> all[] = {
      {"clHostMemAllocINTEL", follower<allocate_on_host>},
      {"clDeviceMemAllocINTEL", follower<allocate_for_device<closed>>},
      {"clSharedMemAllocINTEL", follower<allocate_for_device<open>>},
      {"clMemFreeINTEL", follower<free_memory>},
      {"clMemBlockingFreeINTEL", follower<free_memory>},
      {"clSetKernelArgMemPointerINTEL", follower<set_argument>},
      {"clEnqueueMemcpyINTEL", follower<copy>},
      {"clEnqueueMemFillINTEL", follower<fill>},
      {"clEnqueueMemsetINTEL", follower<set_bytes>},
      {"clEnqueueMigrateMemINTEL", follower<hint>},
      {"clEnqueueMemAdviseINTEL", follower<hint>}};
  for (const auto &[known, follow] : all)
    if (known == name) return follow;
  return nullptr;
}

} // namespace runnel::capture::record
