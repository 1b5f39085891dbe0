// The clCommand* functions, which add to a command buffer.
#include "api/command_buffer.h"
#include "api/commands.h"
#include "api/enqueue.h"
#include "api/extension_functions.h"

namespace {

/// Makes the checks that all of them share. `add(buffer)` gives the new step's index, and its sync point is one more.
template <class Add>
cl_int record(const char *function, cl_command_buffer_khr buffer, cl_command_queue queue, cl_uint wait_count,
              const cl_sync_point_khr *waits, cl_sync_point_khr *sync_point, const Add &add) {
  return guard(function, [&] {
    auto &b = lookup<CommandBuffer>(buffer);
    const std::lock_guard lock(b.mutex);
    require(!queue, CL_INVALID_COMMAND_QUEUE, "the queue must be null, as a command buffer has only its own");
    require(b.state() == CL_COMMAND_BUFFER_STATE_RECORDING_KHR, CL_INVALID_OPERATION,
            "the command buffer has been finalised");
    require((wait_count == 0) == (waits == nullptr) &&
                std::all_of(waits, waits + wait_count,
                            [&](cl_sync_point_khr point) { return point > 0 && point <= b.size(); }),
            CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
            "the list of sync points does not match its length, or has an unknown one");
    const size_t step = add(b);
    if (sync_point) *sync_point = step + 1;
  });
}

/// The entry point for a command that `make` checks and makes from the parameters in the middle.
template <const char *const &name, cl_command_type type, auto make> struct Recorder;
template <const char *const &name, cl_command_type type, class Made, class... Parameters,
          Made (*make)(const Queue &, Parameters...)>
struct Recorder<name, type, make> {
  static cl_int call(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties *properties,
                     Parameters... parameters, cl_uint wait_count, const cl_sync_point_khr *waits,
                     cl_sync_point_khr *sync_point, cl_mutable_command_khr *handle) {
    return record(name, buffer, queue, wait_count, waits, sync_point, [&](CommandBuffer &b) {
      checked_list(properties, {});
      require(!handle, CL_INVALID_VALUE, "only a kernel's launch can be changed later");
      Made made = make(*b.queue, parameters...);
      if constexpr (std::is_same_v<Made, Copy>) locate(made.from, *b.queue), locate(made.to, *b.queue);
      return b.add(type, std::move(made));
    });
  }
};

Marker barrier(const Queue &) { return {}; }

cl_int record_launch(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties *properties,
                     cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
                     const size_t *local, cl_uint wait_count, const cl_sync_point_khr *waits,
                     cl_sync_point_khr *sync_point, cl_mutable_command_khr *handle) {
  return record("clCommandNDRangeKernelKHR", buffer, queue, wait_count, waits, sync_point, [&](CommandBuffer &b) {
    auto &k = lookup<Kernel>(kernel, b.context());
    auto list = checked_list(properties, {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_ASSERTS_KHR});
    const cl_bitfield fields =
        bits_of(list, CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, all_mutable_fields, all_mutable_fields);
    const cl_bitfield asserts =
        bits_of(list, CL_MUTABLE_DISPATCH_ASSERTS_KHR, CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR);
    require(local || !(asserts | b.asserts), CL_INVALID_VALUE,
            "a promise about the number of groups needs a local size");
    MutableDispatch::Settings settings{k.clone(), checked_range(dimensions, offset, global)};
    if (local) settings.range.local = checked_local_size(k, b.queue->device(), settings.range, local);
    const size_t step = b.add(CL_COMMAND_NDRANGE_KERNEL, command_of(b, settings));
    if (!handle) return step;
    MutableDispatch &dispatch = b.add_dispatch(step);
    dispatch.original = k;
    dispatch.properties = std::move(list);
    dispatch.fields = fields;
    dispatch.settings = std::move(settings);
    *handle = &dispatch;
    return step;
  });
}

} // namespace

ExtensionFunctions api::recording_functions() {
#define RECORDER(function, type, make)                                                                                 \
  [] {                                                                                                                 \
    static constexpr const char *name = #function;                                                                     \
    return ExtensionFunction(name, Recorder<name, type, make>::call);                                                  \
  }()
  static const ExtensionFunction functions[] = {
      {"clCommandNDRangeKernelKHR", record_launch},
      RECORDER(clCommandBarrierWithWaitListKHR, CL_COMMAND_BARRIER, barrier),
      RECORDER(clCommandCopyBufferKHR, CL_COMMAND_COPY_BUFFER, buffer_copy),
      RECORDER(clCommandCopyBufferRectKHR, CL_COMMAND_COPY_BUFFER_RECT, rectangle_copy),
      RECORDER(clCommandFillBufferKHR, CL_COMMAND_FILL_BUFFER, buffer_fill),
      RECORDER(clCommandCopyImageKHR, CL_COMMAND_COPY_IMAGE, image_copy),
      RECORDER(clCommandCopyImageToBufferKHR, CL_COMMAND_COPY_IMAGE_TO_BUFFER, image_to_buffer_copy),
      RECORDER(clCommandCopyBufferToImageKHR, CL_COMMAND_COPY_BUFFER_TO_IMAGE, buffer_to_image_copy),
      RECORDER(clCommandFillImageKHR, CL_COMMAND_FILL_IMAGE, image_fill),
      RECORDER(clCommandSVMMemcpyKHR, CL_COMMAND_SVM_MEMCPY, svm_copy),
      RECORDER(clCommandSVMMemFillKHR, CL_COMMAND_SVM_MEMFILL, svm_fill)};
#undef RECORDER
  return functions;
}
