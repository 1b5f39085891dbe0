// Making, running, changing and asking about command buffers. Older Khronos headers declare the entry points with other
// parameters, so these have names of their own.
#include "api/command_buffer.h"

#include "api/commands.h"
#include "api/enqueue.h"
#include "api/extension_functions.h"
#include "api/info.h"

std::vector<cl_properties> api::checked_list(const cl_properties *properties,
                                             std::initializer_list<cl_properties> known) {
  if (!properties) return {};
  std::vector<cl_properties> unseen(known);
  const cl_properties *entry = properties;
  for (; *entry; entry += 2)
    require(std::erase(unseen, *entry), CL_INVALID_VALUE, "property {:#x} is unknown or given twice", *entry);
  return {properties, entry + 1};
}

cl_bitfield api::bits_of(std::span<const cl_properties> list, cl_properties name, cl_bitfield allowed,
                         cl_bitfield otherwise) {
  for (size_t index = 0; index + 1 < list.size(); index += 2)
    if (list[index] == name) {
      require(!(list[index + 1] & ~allowed), CL_INVALID_VALUE, "{:#x} is not a value of property {:#x}",
              list[index + 1], name);
      return list[index + 1];
    }
  return otherwise;
}

std::optional<Command> api::command_of(const CommandBuffer &buffer, const MutableDispatch::Settings &settings) {
  const auto &[kernel, range] = settings;
  const size_t *local = range.local[0] ? range.local.data() : nullptr;
  const Device &device = buffer.queue->device();
  if (kernel->has_all_arguments() || !(buffer.flags & CL_COMMAND_BUFFER_MUTABLE_KHR)) {
    Command command = kernel_launch(device, *kernel, range, local);
    // Blocks may be allocated before it runs.
    if (auto *launch = std::get_if<Launch>(&command)) launch->uses_svm |= kernel->reach() != Kernel::Reach::Arguments;
    return command;
  }
  checked_local_size(*kernel, device, range, local);
  return std::nullopt;
}

namespace {

using Settings = MutableDispatch::Settings;

cl_command_buffer_khr create(cl_uint count, const cl_command_queue *queues, const cl_properties *properties,
                             cl_int *errcode_ret) {
  return guard("clCreateCommandBufferKHR", errcode_ret, [&] {
    require(count == 1 && queues, CL_INVALID_VALUE, "a command buffer has exactly one queue");
    auto &queue = lookup<Queue>(queues[0]);
    auto list = checked_list(properties, {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR});
    const cl_bitfield flags = bits_of(list, CL_COMMAND_BUFFER_FLAGS_KHR,
                                      CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR);
    const cl_bitfield asserts = bits_of(list, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR,
                                        CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR);
    return to_user(make_ref<CommandBuffer>(queue, std::move(list), flags, asserts));
  });
}

cl_int retain_buffer(cl_command_buffer_khr buffer) { return retain<CommandBuffer>("clRetainCommandBufferKHR", buffer); }
cl_int release_buffer(cl_command_buffer_khr buffer) {
  return release<CommandBuffer>("clReleaseCommandBufferKHR", buffer);
}

cl_int finalise(cl_command_buffer_khr buffer) {
  return guard("clFinalizeCommandBufferKHR", [&] {
    auto &b = lookup<CommandBuffer>(buffer);
    const std::lock_guard lock(b.mutex);
    b.finalise();
  });
}

cl_int enqueue(cl_uint count, cl_command_queue *queues, cl_command_buffer_khr buffer, cl_uint wait_count,
               const cl_event *waits, cl_event *event) {
  return guard("clEnqueueCommandBufferKHR", [&] {
    auto &b = lookup<CommandBuffer>(buffer);
    std::unique_lock lock(b.mutex);
    require(b.state() == CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR, CL_INVALID_OPERATION,
            "the command buffer has not been finalised, or one of its kernels lacks an argument");
    const std::shared_ptr<const CommandBuffer::Steps> steps = b.steps();
    lock.unlock();
    require(count == (queues != nullptr), CL_INVALID_VALUE, "give one queue, or none");
    Queue &queue = queues ? lookup<Queue>(queues[0], b.context()) : *b.queue;
    require(&queue.device() == &b.queue->device(), CL_INVALID_DEVICE, "the command buffer is for another device");
    Ref<Event> end =
        queue.enqueue(*steps, wait_list(queue, wait_count, waits), event ? Interest::HoldsEvent : Interest::None);
    if (!event) return;
    *event = to_user(std::move(end));
    if (observer) observer->created("clEnqueueCommandBufferKHR", **event);
  });
}

template <class T> std::span<const T> checked_span(const T *list, cl_uint count) {
  require((count == 0) == (list == nullptr), CL_INVALID_VALUE, "a list is {}, but its length is {}",
          list ? "given" : "null", count);
  return {list, count};
}

void apply(const MutableDispatchConfig &config, cl_mutable_dispatch_fields_khr fields, Settings &settings) {
  const auto require_field = [&](bool is_changed, cl_mutable_dispatch_fields_khr field, const char *noun) {
    require(!is_changed || fields & field, CL_INVALID_OPERATION, "the command was recorded with fixed {}", noun);
  };
  NDRange &range = settings.range;
  require(!config.work_dim || config.work_dim == range.dimensions, CL_INVALID_OPERATION,
          "the number of dimensions cannot change");
  require_field(config.global_work_offset, CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, "offsets");
  require_field(config.global_work_size, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, "global sizes");
  require_field(config.local_work_size, CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR, "local sizes");
  require_field(config.num_args || config.num_svm_args, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, "arguments");
  require_field(config.num_exec_infos, CL_MUTABLE_DISPATCH_EXEC_INFO_KHR, "execution info");

  Kernel &kernel = *(settings.kernel = settings.kernel->clone());
  for (const auto &[index, size, value] : checked_span(config.arg_list, config.num_args))
    set_argument(kernel, index, size, value);
  for (const auto &[index, size, value] : checked_span(config.arg_svm_list, config.num_svm_args))
    set_pointer_argument(kernel, index, value);
  for (const auto &[name, size, value] : checked_span(config.exec_info_list, config.num_exec_infos))
    set_exec_info(kernel, name, size, value);
  const Size3 local = range.local;
  range = checked_range(range.dimensions, config.global_work_offset ? config.global_work_offset : range.offset.data(),
                        config.global_work_size ? config.global_work_size : range.global.data());
  range.local = local;
  if (!config.local_work_size) return;
  std::copy_n(config.local_work_size, range.dimensions, range.local.begin());
  require(range.local[0], CL_INVALID_WORK_GROUP_SIZE, "the local size of dimension 0 is 0");
}

cl_int update(cl_command_buffer_khr buffer, cl_uint count, const cl_uint *types, const void **configs) {
  return guard("clUpdateMutableCommandsKHR", [&] {
    auto &b = lookup<CommandBuffer>(buffer);
    // What is replaced goes after the lock, as that may call the application's destructor callbacks.
    std::map<MutableDispatch *, std::pair<Settings, std::shared_ptr<const Command>>> changes;
    std::shared_ptr<const CommandBuffer::Steps> old_steps;
    const std::lock_guard lock(b.mutex);
    require(b.state() != CL_COMMAND_BUFFER_STATE_RECORDING_KHR && b.flags & CL_COMMAND_BUFFER_MUTABLE_KHR,
            CL_INVALID_OPERATION, "the command buffer has not been finalised, or is not mutable");
    checked_span(types, count), checked_span(configs, count);
    // All of them take effect, or none.
    for (cl_uint index = 0; index < count; ++index) {
      require(types[index] == 0 && configs[index], CL_INVALID_VALUE, "entry {} is not a cl_mutable_dispatch_config_khr",
              index);
      const auto &config = *static_cast<const MutableDispatchConfig *>(configs[index]);
      auto &dispatch = lookup<MutableDispatch>(config.command);
      require(dispatch.buffer == &b, CL_INVALID_MUTABLE_COMMAND_KHR, "the command is of another command buffer");
      apply(config, dispatch.fields, changes.try_emplace(&dispatch, dispatch.settings, nullptr).first->second.first);
    }
    for (auto &[dispatch, change] : changes) change.second = b.prepare(command_of(b, change.first));
    for (auto &[dispatch, change] : changes) {
      std::swap(dispatch->settings, change.first);
      if (auto dropped = b.swap(dispatch->step, change.second)) old_steps = std::move(dropped);
    }
  });
}

cl_int buffer_info(cl_command_buffer_khr buffer, cl_uint name, size_t size, void *value, size_t *size_ret) {
  return guard("clGetCommandBufferInfoKHR", [&] {
    auto &b = lookup<CommandBuffer>(buffer);
    const std::lock_guard lock(b.mutex);
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return reply.value<cl_uint>(1);
    case CL_COMMAND_BUFFER_QUEUES_KHR: return reply.value<cl_command_queue>(b.queue.get());
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return reply.value<cl_uint>(b.user_references());
    case CL_COMMAND_BUFFER_STATE_KHR: return reply.value<cl_uint>(b.state());
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: return reply.list<cl_properties>(b.properties);
    case CL_COMMAND_BUFFER_CONTEXT_KHR: return reply.value<cl_context>(&b.context());
    default: unknown_query(name);
    }
  });
}

cl_int command_info(cl_mutable_command_khr command, cl_uint name, size_t size, void *value, size_t *size_ret) {
  return guard("clGetMutableCommandInfoKHR", [&] {
    const auto &dispatch = lookup<MutableDispatch>(command);
    const std::lock_guard lock(dispatch.buffer->mutex);
    const NDRange &range = dispatch.settings.range;
    const InfoReply reply(size, value, size_ret);
    const auto sizes = [&](const Size3 &all) { reply.list<size_t>(std::span(all).first(range.dimensions)); };
    switch (name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: return reply.value<cl_command_queue>(dispatch.buffer->queue.get());
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: return reply.value<cl_command_buffer_khr>(dispatch.buffer);
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR: return reply.value<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR: return reply.list<cl_properties>(dispatch.properties);
    case CL_MUTABLE_DISPATCH_KERNEL_KHR: return reply.value<cl_kernel>(dispatch.original.get());
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return reply.value<cl_uint>(range.dimensions);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return sizes(range.offset);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: return sizes(range.global);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: return sizes(range.local);
    default: unknown_query(name);
    }
  });
}

} // namespace

ExtensionFunctions api::command_buffer_functions() {
  static const ExtensionFunction functions[] = {
      {"clCreateCommandBufferKHR", create},          {"clRetainCommandBufferKHR", retain_buffer},
      {"clReleaseCommandBufferKHR", release_buffer}, {"clFinalizeCommandBufferKHR", finalise},
      {"clEnqueueCommandBufferKHR", enqueue},        {"clUpdateMutableCommandsKHR", update},
      {"clGetCommandBufferInfoKHR", buffer_info},    {"clGetMutableCommandInfoKHR", command_info}};
  return functions;
}
