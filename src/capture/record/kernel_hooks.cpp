#include "capture/format/geometry.h"
#include "capture/format/info.h"
#include "capture/record/hooks.h"
#include "capture/record/submission.h"
#include "capture/record/waiting.h"

#include <algorithm>

namespace runnel::capture::record {
namespace {

using Table = cl_icd_dispatch;
using Memories = std::vector<std::shared_ptr<MemoryState>>;

/// By default results are kept until either is reached, which bounds their cost.
constexpr uint64_t first_launches = 256, first_result_bytes = uint64_t{32} << 20;

/// The arguments are those of `original`, if it is a clone.
cl_kernel add_kernel(cl_kernel kernel, cl_kernel original = nullptr) {
  if (!kernel) return kernel;
  const auto state = std::make_shared<KernelState>();
  state->name = info_text(next.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  const auto count = info<cl_uint>(next.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  const auto program = info<cl_program>(next.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  Recorder &recorder = Recorder::get();
  const auto lock = recorder.lock();
  state->program = recorder.programs.find(program);
  state->build = state->program ? state->program->built : nullptr;
  state->launch.arguments.resize(count);
  state->memories.resize(count);
  state->samplers.resize(count);
  state->is_set.resize(count);
  state->unset = count;
  if (const auto from = recorder.kernels.find(original)) {
    std::tie(state->launch.arguments, state->memories, state->samplers, state->is_set, state->unset) =
        std::tie(from->launch.arguments, from->memories, from->samplers, from->is_set, from->unset);
  }
  recorder.kernels.add(kernel, state);
  return kernel;
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out) {
  cl_uint count = 0;
  const cl_int status = next.clCreateKernelsInProgram(program, room, kernels, &count);
  if (status != CL_SUCCESS) return status;
  if (count_out) *count_out = count;
  for (cl_uint i = 0; kernels && i < count; ++i) add_kernel(kernels[i]);
  return status;
}

/// An argument that is not `known` keeps the kernel's launches out of the recording.
void note_argument(cl_kernel handle, cl_uint index, Argument argument, bool known,
                   std::shared_ptr<MemoryState> memory = nullptr, std::shared_ptr<SamplerState> sampler = nullptr) {
  const auto kernel = Recorder::get().kernels.find(handle);
  if (!kernel || index >= kernel->is_set.size()) return;
  kernel->unset += static_cast<int>(kernel->is_set[index]) - known;
  kernel->is_set[index] = known;
  kernel->launch.arguments[index] = std::move(argument);
  kernel->memories[index] = std::move(memory);
  kernel->samplers[index] = std::move(sampler);
}

void note_value(cl_kernel kernel, cl_uint index, std::string value) {
  if (holds_pointers(value)) Recorder::get().note_gap("pointers to shared memory inside a kernel's argument");
  note_argument(kernel, index, {.value = std::move(value)}, true);
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  const cl_int status = next.clSetKernelArg(kernel, index, size, value);
  if (status != CL_SUCCESS) return status;
  // Few programs are built with the kinds of their arguments. A handle is known by its value.
  void *handle = nullptr;
  if (value && size == sizeof(void *)) std::memcpy(static_cast<void *>(&handle), value, size);
  Recorder &recorder = Recorder::get();
  const auto lock = recorder.lock();
  if (!value)
    note_argument(kernel, index, {Argument::Kind::NoValue, 0, size}, true);
  else if (const auto memory = handle ? recorder.memories.find(static_cast<cl_mem>(handle)) : nullptr)
    note_argument(kernel, index, {Argument::Kind::Memory, memory->described.id}, true, memory);
  else if (const auto sampler = handle ? recorder.samplers.find(static_cast<cl_sampler>(handle)) : nullptr)
    note_argument(kernel, index, {Argument::Kind::Sampler, sampler->ticket.id}, true, nullptr, sampler);
  else if (recorder.foreign_memories.contains(handle))
    forget_argument(kernel, index);
  else
    note_value(kernel, index, {static_cast<const char *>(value), size});
  return status;
}

cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer) {
  const cl_int status = next.clSetKernelArgSVMPointer(kernel, index, pointer);
  if (status == CL_SUCCESS) note_pointer_argument(kernel, index, pointer);
  return status;
}

cl_int set_exec_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value) {
  const cl_int status = next.clSetKernelExecInfo(kernel, name, size, value);
  if (status != CL_SUCCESS || !size) return status;
  // DPC++ allows every kernel to reach all unified memory, so there only a pointer that is found stored counts.
  if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
          ? *static_cast<const cl_bool *>(value)
          : name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)
    Recorder::get().note_gap("shared virtual memory that a kernel reaches through stored pointers");
  return status;
}

Memories outputs_of(const KernelState &kernel) {
  Memories outputs;
  for (const auto &memory : kernel.memories)
    if (memory && !(memory->described.flags & CL_MEM_READ_ONLY) && !memory->root().starts_unknown &&
        !std::ranges::count(outputs, memory))
      outputs.push_back(memory);
  return outputs;
}

bool wants_results(Recorder &recorder, const KernelState &kernel) {
  if (recorder.request().results != RecordRequest::Results::First)
    return recorder.request().results == RecordRequest::Results::All;
  if (recorder.launches >= first_launches) return false;
  for (const auto &memory : outputs_of(kernel)) recorder.result_bytes += memory->described.size;
  return recorder.result_bytes <= first_result_bytes;
}

bool fetch(const MemoryState &memory, char *bytes) {
  const cl_command_queue queue = memory.context->own_queue;
  const size_t size = memory.described.size;
  const Region region = whole(memory.described);
  if (memory.is_unified)
    return function_for<decltype(clEnqueueMemcpyINTEL)>(memory.context->device, "clEnqueueMemcpyINTEL")(
               queue, CL_TRUE, bytes, memory.svm, size, 0, nullptr, nullptr) == CL_SUCCESS;
  if (memory.svm) return next.clEnqueueSVMMemcpy(queue, CL_TRUE, bytes, memory.svm, size, 0, nullptr, nullptr) == 0;
  if (is_image(memory.described))
    return next.clEnqueueReadImage(queue, memory.handle, CL_TRUE, region.origin.data(), region.extent.data(), 0, 0,
                                   bytes, 0, nullptr, nullptr) == CL_SUCCESS;
  const auto read = [&](cl_mem buffer) {
    return next.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes, 0, nullptr, nullptr) == CL_SUCCESS;
  };
  if (!(memory.described.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))) return read(memory.handle);
  const cl_mem copy = next.clCreateBuffer(memory.context->handle, 0, size, nullptr, nullptr);
  if (!copy) return false;
  const bool done =
      next.clEnqueueCopyBuffer(queue, memory.handle, copy, 0, 0, size, 0, nullptr, nullptr) == 0 && read(copy);
  next.clReleaseMemObject(copy);
  return done;
}

bool has_overlap(Recorder &recorder, const Submission &submission) {
  const auto lock = recorder.lock();
  return !submission.pending().queue->in_order || recorder.queues.held().size() > 1;
}

/// They hold what all earlier commands wrote and nothing of later ones, as in a replay, or else they are left empty.
void record_results(Recorder &recorder, Submission &submission, uint64_t launch, const Memories &outputs) {
  Results results{launch};
  const bool settled = submission.wait() && (!has_overlap(recorder, submission) || drain_queues(recorder));
  for (const auto &memory : settled ? outputs : Memories{}) {
    const auto bytes = std::make_unique_for_overwrite<char[]>(memory->described.size);
    if (!memory->context->own_queue || !fetch(*memory, bytes.get())) continue;
    const auto lock = recorder.lock();
    results.contents.push_back(
        {memory->described.id, recorder.store(std::string_view(bytes.get(), memory->described.size))});
  }
  const auto lock = recorder.lock();
  if (!submission.is_alone()) results.contents.clear();
  recorder.write(results);
}

uint64_t record_launch(Recorder &recorder, KernelState &kernel, Launch &launch, Order order) {
  if (!kernel.ticket.id) {
    kernel.ticket.id = recorder.new_id();
    recorder.write(Kernel{kernel.ticket.id, kernel.build->id, kernel.name});
  }
  launch.kernel = kernel.ticket.id;
  launch.order = std::move(order);
  recorder.write(launch);
  return ++recorder.launches;
}

/// The record comes before the driver's call, in which the kernel may already crash.
template <class Call> cl_int launch(const Enqueue &enqueue, cl_kernel handle, const Range &range, Call call) {
  Recorder &recorder = Recorder::get();
  auto lock = recorder.lock();
  const auto kernel = recorder.kernels.find(handle);
  Submission submission(recorder, enqueue);
  if (!submission.is_valid() || !kernel || !kernel->build || kernel->unset) {
    const char *const reason = kernel && kernel->build ? "an argument is memory that cannot be recorded"
                                                       : "its program is of a kind that cannot be recorded";
    lock.unlock();
    const cl_int status = call(enqueue.event);
    if (status == CL_SUCCESS)
      recorder.lose_track(fmt::format("the kernel {}: {}", kernel ? kernel->name : "?", reason));
    return status;
  }
  for (const auto &memory : kernel->memories)
    if (memory) submission.use_in_kernel(memory);
  const bool gated = submission.is_gated();
  // A driver may make a read of the results wait for any earlier command on the same memory.
  const bool awaited = recorder.held.empty() && submission.can_wait() && wants_results(recorder, *kernel);
  const Memories outputs = awaited ? outputs_of(*kernel) : Memories{};
  submission.prepare(awaited);
  kernel->launch.range = range;
  kernel->launch.awaited = awaited;
  const uint64_t number = gated ? 0 : record_launch(recorder, *kernel, kernel->launch, submission.pending().order());
  lock.unlock();

  const cl_int status = call(submission.event());
  if (gated && status == CL_SUCCESS) {
    const auto again = recorder.lock();
    submission.record(
        [kernel, held = kernel->launch, memories = kernel->memories, samplers = kernel->samplers](const Order &order) {
          Launch due = held;
          record_launch(Recorder::get(), *kernel, due, order);
        });
  } else if (!gated && status != CL_SUCCESS) {
    const auto again = recorder.lock();
    recorder.write(Refused{number, static_cast<uint32_t>(-status)});
  } else if (awaited) {
    record_results(recorder, submission, number, outputs);
  }
  if (status == CL_SUCCESS) submission.conclude();
  return status;
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint count, const cl_event *waits, cl_event *event) {
  const auto call = [&](cl_event *out) {
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, out);
  };
  if (dimensions < 1 || dimensions > 3) return call(event);
  Range range{dimensions};
  for (cl_uint i = 0; i < dimensions; ++i) {
    range.offset[i] = offset ? offset[i] : 0;
    range.global[i] = global ? global[i] : 0;
    range.local[i] = local ? local[i] : 0;
  }
  return launch({queue, count, waits, event}, kernel, range, call);
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event *waits, cl_event *event) {
  return launch({queue, count, waits, event}, kernel, {1, {}, {1}, {1}},
                [&](cl_event *out) { return next.clEnqueueTask(queue, kernel, count, waits, out); });
}

} // namespace

void forget_argument(cl_kernel kernel, cl_uint index) { note_argument(kernel, index, {}, false); }

void note_pointer_argument(cl_kernel kernel, cl_uint index, const void *pointer) {
  const auto lock = Recorder::get().lock();
  const auto memory = Recorder::get().svm_at(pointer);
  Argument argument{Argument::Kind::SvmPointer};
  if (memory) {
    argument.object = memory->described.id;
    argument.number = static_cast<const char *>(pointer) - static_cast<const char *>(memory->svm);
  }
  note_argument(kernel, index, argument, memory || !pointer, memory);
}

void hook_kernels(Table &table) {
  hook<&Table::clCreateKernel>(table, [](auto call, auto... args) { return add_kernel(call(args...)); });
  hook<&Table::clCloneKernel>(table, [](auto call, cl_kernel original, cl_int *status) {
    return add_kernel(call(original, status), original);
  });
  table.clCreateKernelsInProgram = guarded<create_kernels>;
  count_references<&Recorder::kernels, &Table::clRetainKernel, &Table::clReleaseKernel>(table);
  table.clSetKernelArg = guarded<set_argument>;
  table.clSetKernelArgSVMPointer = guarded<set_svm_argument>;
  table.clSetKernelExecInfo = guarded<set_exec_info>;
  table.clEnqueueNDRangeKernel = guarded<enqueue_range>;
  table.clEnqueueTask = guarded<enqueue_task>;
}

} // namespace runnel::capture::record
