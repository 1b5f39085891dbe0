// cl_khr_command_buffer. The driver checks each call, but a run goes to it as single commands through the recorder's
// own entry points. So each launch has a record and results, and any driver can replay it.
#include "capture/format/info.h"
#include "capture/record/followers.h"
#include "support/newer_opencl.h"

#include <algorithm>
#include <cstring>

namespace runnel::capture::record {
namespace {

using Buffer = cl_command_buffer_khr;
using Sizes = const size_t *;
using Step = std::function<cl_int(cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event)>;
#define WAITS cl_uint count, const cl_event *waits, cl_event *event

struct Dispatch {
  std::shared_ptr<_cl_kernel> kernel; ///< A clone, with the arguments.
  cl_uint dimensions;
  Triple offset, global, local;
};

struct BufferState {
  cl_command_queue queue;
  std::vector<Step> steps;
  std::map<cl_mutable_command_khr, std::shared_ptr<Dispatch>> dispatches;
};

/// Never destroyed, like the recorder, whose lock it needs.
Registry<Buffer, BufferState> &buffers() {
  static auto *const all = new Registry<Buffer, BufferState>;
  return *all;
}

std::shared_ptr<BufferState> find(Buffer buffer) {
  const auto lock = Recorder::get().lock();
  return buffers().find(buffer);
}

/// Before these versions, the functions had other parameters.
bool has_known_form(cl_command_queue queue) {
  const auto device = info<cl_device_id>(next.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const auto extensions = info_list<cl_name_version>(next.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION);
  return std::ranges::any_of(extensions, [](const cl_name_version &each) {
    return std::strcmp(each.name, "cl_khr_command_buffer") == 0 && each.version >= CL_MAKE_VERSION(0, 9, 5);
  });
}

Triple kept(Sizes sizes, cl_uint count = 3) {
  Triple all{};
  if (sizes) std::copy_n(sizes, count, all.begin());
  return all;
}

std::string kept(const void *bytes, size_t size) { return {static_cast<const char *>(bytes), size}; }

/// The program may release what a command buffer holds.
std::shared_ptr<_cl_mem> kept(cl_mem memory) {
  own.clRetainMemObject(memory);
  return {memory, own.clReleaseMemObject};
}

std::shared_ptr<_cl_kernel> clone(cl_kernel kernel) {
  return {own.clCloneKernel(kernel, nullptr), own.clReleaseKernel};
}

Buffer create(const ExtensionCall &call, cl_uint count, const cl_command_queue *queues) {
  const auto buffer = static_cast<Buffer>(call.pass_on());
  if (!buffer) return buffer;
  const bool is_followed = count == 1 && has_known_form(queues[0]);
  const auto lock = Recorder::get().lock();
  if (is_followed) buffers().add(buffer, std::make_shared<BufferState>(queues[0]));
  return buffer;
}

template <auto change> cl_int count_reference(const ExtensionCall &call, Buffer buffer) {
  if (const auto lock = Recorder::get().lock(); true) (buffers().*change)(buffer);
  return call.status();
}

/// `make` gives the step, and may read the parameters once the driver has found them sound.
cl_int add(const ExtensionCall &call, auto make) {
  const cl_int status = call.status();
  if (const auto state = find(static_cast<Buffer>(call.words[0])); state && status == CL_SUCCESS)
    state->steps.emplace_back(make());
  return status;
}

// These follow the buffer, the queue and the properties.
#define FOLLOWS(name, ...) cl_int name(const ExtensionCall &call, Word, Word, Word, __VA_ARGS__)
#define STEP(function, arguments, ...)                                                                                 \
  add(call, [&] {                                                                                                      \
    return [=, __VA_ARGS__](cl_command_queue queue, WAITS) {                                                           \
      return own.function(queue, LIST arguments, count, waits, event);                                                 \
    };                                                                                                                 \
  })
#define LIST(...) __VA_ARGS__

FOLLOWS(copy_buffer, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size) {
  return STEP(clEnqueueCopyBuffer, (from.get(), to.get(), from_offset, to_offset, size), from = kept(from),
              to = kept(to));
}

FOLLOWS(copy_rectangle, cl_mem from, cl_mem to, Sizes from_origin, Sizes to_origin, Sizes region, size_t from_row,
        size_t from_slice, size_t to_row, size_t to_slice) {
  return STEP(clEnqueueCopyBufferRect,
              (from.get(), to.get(), from_origin.data(), to_origin.data(), region.data(), from_row, from_slice, to_row,
               to_slice),
              from = kept(from), to = kept(to), from_origin = kept(from_origin), to_origin = kept(to_origin),
              region = kept(region));
}

FOLLOWS(copy_image, cl_mem from, cl_mem to, Sizes from_origin, Sizes to_origin, Sizes region) {
  return STEP(clEnqueueCopyImage, (from.get(), to.get(), from_origin.data(), to_origin.data(), region.data()),
              from = kept(from), to = kept(to), from_origin = kept(from_origin), to_origin = kept(to_origin),
              region = kept(region));
}

FOLLOWS(copy_to_image, cl_mem from, cl_mem to, size_t offset, Sizes origin, Sizes region) {
  return STEP(clEnqueueCopyBufferToImage, (from.get(), to.get(), offset, origin.data(), region.data()),
              from = kept(from), to = kept(to), origin = kept(origin), region = kept(region));
}

FOLLOWS(copy_from_image, cl_mem from, cl_mem to, Sizes origin, Sizes region, size_t offset) {
  return STEP(clEnqueueCopyImageToBuffer, (from.get(), to.get(), origin.data(), region.data(), offset),
              from = kept(from), to = kept(to), origin = kept(origin), region = kept(region));
}

FOLLOWS(fill_buffer, cl_mem to, const void *pattern, size_t pattern_size, size_t offset, size_t size) {
  return STEP(clEnqueueFillBuffer, (to.get(), pattern.data(), pattern.size(), offset, size), to = kept(to),
              pattern = kept(pattern, pattern_size));
}

size_t colour_size(cl_mem image) {
  const auto format = info<cl_image_format>(next.clGetImageInfo, image, CL_IMAGE_FORMAT);
  return format.image_channel_order == CL_DEPTH ? sizeof(cl_float) : sizeof(cl_float4);
}

FOLLOWS(fill_image, cl_mem to, const void *colour, Sizes origin, Sizes region) {
  return STEP(clEnqueueFillImage, (to.get(), colour.data(), origin.data(), region.data()), to = kept(to),
              colour = kept(colour, colour_size(to)), origin = kept(origin), region = kept(region));
}

FOLLOWS(copy_shared, void *to, const void *from, size_t size) {
  return STEP(clEnqueueSVMMemcpy, (CL_FALSE, to, from, bytes), bytes = size);
}

FOLLOWS(fill_shared, void *to, const void *pattern, size_t pattern_size, size_t size) {
  return STEP(clEnqueueSVMMemFill, (to, pattern.data(), pattern.size(), size), pattern = kept(pattern, pattern_size));
}

cl_int add_launch(const ExtensionCall &call, Buffer buffer, Word, Word, cl_kernel kernel, cl_uint dimensions,
                  Sizes offset, Sizes global, Sizes local, Word, Word, Word, cl_mutable_command_khr *handle) {
  return add(call, [&] {
    const auto it = std::make_shared<Dispatch>(clone(kernel), dimensions, kept(offset, dimensions),
                                               kept(global, dimensions), kept(local, dimensions));
    if (handle) find(buffer)->dispatches[*handle] = it;
    return [it](cl_command_queue queue, WAITS) {
      return own.clEnqueueNDRangeKernel(queue, it->kernel.get(), it->dimensions, it->offset.data(), it->global.data(),
                                        it->local[0] ? it->local.data() : nullptr, count, waits, event);
    };
  });
}

cl_int update(const ExtensionCall &call, Buffer buffer, cl_uint count, Word, const void **configs) {
  const cl_int status = call.status();
  const auto state = find(buffer);
  for (cl_uint index = 0; state && status == CL_SUCCESS && index < count; ++index) {
    const auto &config = *static_cast<const MutableDispatchConfig *>(configs[index]);
    Dispatch &it = *state->dispatches.at(config.command);
    for (const auto &[place, size, value] : std::span(config.arg_list, config.num_args))
      own.clSetKernelArg(it.kernel.get(), place, size, value);
    for (const auto &[place, size, value] : std::span(config.arg_svm_list, config.num_svm_args))
      own.clSetKernelArgSVMPointer(it.kernel.get(), place, value);
    for (const auto &[name, size, value] : std::span(config.exec_info_list, config.num_exec_infos))
      own.clSetKernelExecInfo(it.kernel.get(), name, size, value);
    if (config.global_work_offset) it.offset = kept(config.global_work_offset, it.dimensions);
    if (config.global_work_size) it.global = kept(config.global_work_size, it.dimensions);
    if (config.local_work_size) it.local = kept(config.local_work_size, it.dimensions);
  }
  return status;
}

bool is_executable(cl_command_queue queue, Buffer buffer) {
  const auto device = info<cl_device_id>(next.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const auto ask = function_for<cl_int(Buffer, cl_uint, size_t, void *, size_t *)>(device, "clGetCommandBufferInfoKHR");
  return info<cl_uint>(ask, buffer, CL_COMMAND_BUFFER_STATE_KHR) == CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
}

cl_int enqueue(const ExtensionCall &call, cl_uint queue_count, const cl_command_queue *queues, Buffer buffer, WAITS) {
  const auto state = find(buffer);
  if (!state || queue_count != (queues != nullptr) || !is_executable(state->queue, buffer)) {
    const cl_int status = call.status();
    if (status == CL_SUCCESS)
      Recorder::get().lose_track("a command buffer with several queues, or from before version 0.9.5");
    return status;
  }
  // Each waits for the one before, as the queue may be out of order.
  const cl_command_queue queue = queues ? queues[0] : state->queue;
  std::shared_ptr<_cl_event> last;
  cl_event previous = nullptr;
  for (const Step &step : state->steps) {
    cl_event done = nullptr;
    if (const cl_int status = step(queue, count, waits, &done); status != CL_SUCCESS) return status;
    last.reset(previous = done, own.clReleaseEvent);
    count = 1, waits = &previous;
  }
  return own.clEnqueueMarkerWithWaitList(queue, count, waits, event);
}

} // namespace

Follower follower_of_command_buffer(std::string_view name) {
  constexpr std::pair<std::string_view, Follower> all[] = {
      {"clCreateCommandBufferKHR", follower<create>},
      {"clRetainCommandBufferKHR", follower<count_reference<&Registry<Buffer, BufferState>::retain>>},
      {"clReleaseCommandBufferKHR", follower<count_reference<&Registry<Buffer, BufferState>::release>>},
      {"clCommandCopyBufferKHR", follower<copy_buffer>},
      {"clCommandCopyBufferRectKHR", follower<copy_rectangle>},
      {"clCommandCopyImageKHR", follower<copy_image>},
      {"clCommandCopyBufferToImageKHR", follower<copy_to_image>},
      {"clCommandCopyImageToBufferKHR", follower<copy_from_image>},
      {"clCommandFillBufferKHR", follower<fill_buffer>},
      {"clCommandFillImageKHR", follower<fill_image>},
      {"clCommandSVMMemcpyKHR", follower<copy_shared>},
      {"clCommandSVMMemFillKHR", follower<fill_shared>},
      {"clCommandNDRangeKernelKHR", follower<add_launch>},
      {"clUpdateMutableCommandsKHR", follower<update>},
      {"clEnqueueCommandBufferKHR", follower<enqueue>}};
  for (const auto &[known, follow] : all)
    if (known == name) return follow;
  return nullptr;
}

} // namespace runnel::capture::record
