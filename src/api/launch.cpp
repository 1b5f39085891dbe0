#include "api/commands.h"
#include "api/enqueue.h"
#include "api/sub_groups.h"
#include "runtime/kernel.h"

#include <CL/cl_ext.h>

#include <algorithm>

NDRange api::checked_range(cl_uint dimensions, const size_t *offset, const size_t *global) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "there are {} dimensions", dimensions);
  NDRange range{dimensions};
  size_t items = 1;
  for (cl_uint d = 0; d < dimensions; ++d) {
    range.global[d] = global ? global[d] : 0;
    range.offset[d] = offset ? offset[d] : 0;
    require(!__builtin_mul_overflow(items, range.global[d], &items), CL_INVALID_GLOBAL_WORK_SIZE,
            "there are more work-items than a size_t can count");
    require(range.offset[d] <= SIZE_MAX - range.global[d], CL_INVALID_GLOBAL_OFFSET,
            "the global ids of dimension {} overflow", d);
  }
  return range;
}

Size3 api::checked_local_size(const Kernel &kernel, const Device &device, const NDRange &range, const size_t *given) {
  const compiler::KernelInfo &info = kernel.info(device);
  const Size3 &required = info.required_local_size;
  const size_t sub_groups = compiler::required_sub_group_count(info),
               width = sub_groups ? sub_group_size(kernel, device) : 0;
  if (!given && !required[0] && !sub_groups) return {};
  const Size3 of_sub_groups{sub_groups * width, 1, 1};
  if (!given && !required[0]) given = of_sub_groups.data();
  Size3 local{1, 1, 1};
  std::copy_n(given ? given : required.data(), range.dimensions, local.begin());
  require(!required[0] || local == required, CL_INVALID_WORK_GROUP_SIZE,
          "kernel '{}' requires a local size of {} x {} x {}", info.name, required[0], required[1], required[2]);
  for (cl_uint d = 0; d < range.dimensions; ++d) {
    require(local[d] <= device.info().max_group_extent[d], CL_INVALID_WORK_ITEM_SIZE,
            "the local size of dimension {} is {}, and the limit is {}", d, local[d],
            device.info().max_group_extent[d]);
    require(local[d] > 0, CL_INVALID_WORK_GROUP_SIZE, "the local size of dimension {} is 0", d);
    require(!info.needs_uniform_groups || range.global[d] % local[d] == 0, CL_INVALID_WORK_GROUP_SIZE,
            "local size {} does not divide global size {} in dimension {}, as kernel '{}' was built to expect",
            local[d], range.global[d], d, info.name);
  }
  require(!sub_groups || (volume(local) + width - 1) / width == sub_groups, CL_INVALID_WORK_GROUP_SIZE,
          "kernel '{}' requires {} sub-groups of {} work-items", info.name, sub_groups, width);
  const size_t limit = kernel.on(device)->max_group_size();
  require(volume(local) <= limit, CL_INVALID_WORK_GROUP_SIZE, "a group has {} work-items, and kernel '{}' allows {}",
          volume(local), info.name, limit);
  return local;
}

Command api::kernel_launch(const Device &device, const Kernel &kernel, const NDRange &range, const size_t *local) {
  Command command = kernel.make_launch(device, range);
  if (volume(range.global) == 0) return Marker{};
  auto &launch = std::get<Launch>(command);
  launch.range.local = checked_local_size(kernel, device, range, local);
  const uint64_t local_bytes = kernel.local_bytes(device);
  require(local_bytes <= device.info().local_bytes, CL_OUT_OF_RESOURCES,
          "kernel '{}' needs {} bytes of local memory, and the device has {}", kernel.info().name, local_bytes,
          device.info().local_bytes);
  launch.kernel->require_room_for(launch);
  return command;
}

namespace {

void enqueue_kernel(cl_command_type type, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                    const size_t *offset, const size_t *global, const size_t *local, cl_uint wait_count,
                    const cl_event *waits, cl_event *event) {
  auto &q = lookup<Queue>(queue);
  const auto &k = lookup<Kernel>(kernel, q.context());
  const WaitList list = wait_list(q, wait_count, waits);
  submit(q, type, kernel_launch(q.device(), k, checked_range(dimensions, offset, global), local), list, event);
}

} // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                              cl_event *event) {
  return guard(__func__, [&] {
    enqueue_kernel(CL_COMMAND_NDRANGE_KERNEL, queue, kernel, dimensions, offset, global, local, wait_count, waits,
                   event);
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
                     cl_event *event) {
  const size_t one = 1;
  return guard(__func__, [&] {
    enqueue_kernel(CL_COMMAND_TASK, queue, kernel, 1, nullptr, &one, &one, wait_count, waits, event);
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *arguments, size_t size,
                             cl_uint buffer_count, const cl_mem *buffers, const void **slots, cl_uint wait_count,
                             const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    require(q.device().info().execution & CL_EXEC_NATIVE_KERNEL, CL_INVALID_OPERATION,
            "the device does not run native kernels");
    require(function, CL_INVALID_VALUE, "the function is null");
    require((arguments != nullptr) == (size > 0), CL_INVALID_VALUE, "the arguments do not match their size of {}",
            size);
    require(buffer_count ? arguments && buffers && slots : !buffers && !slots, CL_INVALID_VALUE,
            "the lists of buffers and of their places do not match their length of {}", buffer_count);
    std::vector<std::byte> block(static_cast<std::byte *>(arguments), static_cast<std::byte *>(arguments) + size);
    HostCall call;
    for (cl_uint i = 0; i < buffer_count; ++i) {
      const size_t at = reinterpret_cast<uintptr_t>(slots[i]) - reinterpret_cast<uintptr_t>(arguments);
      require(at < size && size - at >= sizeof(void *), CL_INVALID_VALUE, "place {} is not within the arguments", i);
      if (buffers[i]) call.memories.emplace_back(lookup<Buffer>(buffers[i], q.context()));
      const void *address = buffers[i] ? call.memories.back()->data() : nullptr;
      std::memcpy(&block[at], static_cast<const void *>(&address), sizeof address);
    }
    call.function = [function, block = std::move(block)] {
      std::vector<std::byte> own = block; // The function may write to it.
      function(own.empty() ? nullptr : own.data());
    };
    submit(q, CL_COMMAND_NATIVE_KERNEL, std::move(call), wait_list(q, wait_count, waits), event);
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                            const size_t *offset, const size_t *global, size_t *suggestion) {
  return guard(__func__, [&] {
    const auto &q = lookup<Queue>(queue);
    const auto &k = lookup<Kernel>(kernel, q.context());
    const Launch launch = k.make_launch(q.device(), checked_range(dimensions, offset, global));
    require(volume(launch.range.global) > 0, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null or 0");
    require(suggestion, CL_INVALID_VALUE, "the pointer for the answer is null");
    const Size3 &required = k.info(q.device()).required_local_size;
    const Size3 local = required[0] ? required : launch.kernel->choose_local_size(launch.range);
    std::copy_n(local.begin(), dimensions, suggestion);
  });
}
