// cl_intel_unified_shared_memory.
#include "api/commands.h"
#include "api/enqueue.h"
#include "api/extension_functions.h"
#include "api/info.h"
#include "api/memory_rules.h"

#include <bit>

namespace {

cl_mem_alloc_flags_intel checked_flags(const cl_mem_properties_intel *properties, bool is_shared) {
  if (!properties || !properties[0]) return 0;
  require(properties[0] == CL_MEM_ALLOC_FLAGS_INTEL && !properties[2], CL_INVALID_PROPERTY,
          "the only property is CL_MEM_ALLOC_FLAGS_INTEL, once");
  constexpr cl_bitfield placements =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  const cl_bitfield flags = properties[1];
  require(!(flags & ~(CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (is_shared ? placements : 0))) &&
              (flags & placements) != placements,
          CL_INVALID_PROPERTY, "{:#x} is not a valid set of flags for this kind of memory", flags);
  return flags;
}

Device &device_in(const Context &context, cl_device_id handle) {
  auto &device = lookup<Device>(handle);
  for (const Device *candidate = &device; candidate; candidate = candidate->parent())
    if (context.has(*candidate)) return device;
  fail(CL_INVALID_DEVICE, "the device is not one of the context's");
}

void require_support(const Context &context, const SvmHeap::Block &block) {
  const auto has_it = [&](const Device &device) {
    const auto &kinds = device.info().unified;
    return block.type == CL_MEM_TYPE_HOST_INTEL     ? kinds.host
           : block.type == CL_MEM_TYPE_DEVICE_INTEL ? kinds.device
                                                    : kinds.shared;
  };
  require(block.device ? has_it(*block.device)
                       : std::ranges::any_of(context.devices(), has_it, &Ref<Device>::operator*),
          CL_INVALID_OPERATION, "the device does not have this kind of unified memory");
  const size_t limit = block.device ? block.device->info().max_allocation : context.max_allocation();
  require(block.size > 0 && block.size <= limit, CL_INVALID_BUFFER_SIZE, "the size is {}, and must be from 1 to {}",
          block.size, limit);
}

/// Sets where the block is. It holds zeros.
std::unique_ptr<Allocation> find_room(const Context &context, SvmHeap::Block &block, size_t alignment) {
  // Shared memory that names no device goes with the only one.
  if (block.type == CL_MEM_TYPE_SHARED_INTEL && !block.device && context.devices().size() == 1)
    block.device = context.devices()[0].get();
  DeviceMemory *space = block.device ? block.device->own_memory() : nullptr;
  block.is_managed = space && block.type == CL_MEM_TYPE_SHARED_INTEL;
  block.space = block.is_managed ? nullptr : space;
  const size_t padded = block.size + (alignment > memory_alignment ? alignment : 0);
  std::unique_ptr<Allocation> memory = block.is_managed ? space->allocate_managed(padded)
                                       : space          ? space->allocate(padded)
                                       : block.type == CL_MEM_TYPE_DEVICE_INTEL
                                           ? context.allocate(block.size, alignment, Contents::Zeros)
                                           : context.allocate_shared(block.size, alignment);
  std::byte *const start =
      memory->data() + -reinterpret_cast<uintptr_t>(memory->data()) % std::max<size_t>(alignment, 1);
  block.begin = start;
  if (block.is_managed) std::memset(start, 0, block.size);
  if (block.space) space->clear({start, block.size});
  return memory;
}

void *allocate(const char *function, cl_unified_shared_memory_type_intel type, cl_context context, cl_device_id device,
               const cl_mem_properties_intel *properties, size_t size, cl_uint alignment, cl_int *errcode_ret) {
  return guard(function, errcode_ret, [&] {
    auto &c = lookup<Context>(context);
    SvmHeap::Block block{nullptr, size, type, checked_flags(properties, type == CL_MEM_TYPE_SHARED_INTEL)};
    if (device || type == CL_MEM_TYPE_DEVICE_INTEL) block.device = &device_in(c, device);
    require(std::popcount(alignment) <= 1, CL_INVALID_VALUE, "alignment {} is not a power of two", alignment);
    require_support(c, block);
    std::unique_ptr<Allocation> memory = find_room(c, block, alignment);
    c.svm().add(std::move(memory), block);
    void *const pointer = const_cast<std::byte *>(block.begin);
    const cl_svm_mem_flags host_access = type == CL_MEM_TYPE_DEVICE_INTEL ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER;
    if (observer) observer->allocated_svm(function, c, pointer, size, CL_MEM_READ_WRITE | host_access);
    return pointer;
  });
}

cl_int free_block(const char *function, cl_context context, void *pointer, bool blocks) {
  return guard(function, [&] {
    auto &c = lookup<Context>(context);
    if (!pointer) return;
    if (blocks) Queue::await_users_of_svm(c);
    if (observer) observer->released(pointer);
    require(c.free_svm(pointer), CL_INVALID_VALUE, "{} is not the start of an allocation of this context", pointer);
  });
}

/// A hint, which changes nothing.
void enqueue_hint(cl_command_type type, Queue &queue, const void *pointer, size_t size, WaitList waits,
                  cl_event *event) {
  require(pointer, CL_INVALID_VALUE, "the pointer is null");
  if (const auto block = queue.context().svm().find(pointer); block && !block->space) svm_span(queue, pointer, size);
  submit(queue, type, Marker{}, waits, event);
}

} // namespace

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                          cl_int *errcode_ret) {
  return allocate(__func__, CL_MEM_TYPE_HOST_INTEL, context, nullptr, properties, size, alignment, errcode_ret);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                            size_t size, cl_uint alignment, cl_int *errcode_ret) {
  return allocate(__func__, CL_MEM_TYPE_DEVICE_INTEL, context, device, properties, size, alignment, errcode_ret);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                            size_t size, cl_uint alignment, cl_int *errcode_ret) {
  return allocate(__func__, CL_MEM_TYPE_SHARED_INTEL, context, device, properties, size, alignment, errcode_ret);
}

cl_int clMemFreeINTEL(cl_context context, void *pointer) { return free_block(__func__, context, pointer, false); }

cl_int clMemBlockingFreeINTEL(cl_context context, void *pointer) {
  return free_block(__func__, context, pointer, true);
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void *pointer, cl_mem_info_intel name, size_t size, void *value,
                              size_t *size_ret) {
  return guard(__func__, [&] {
    SvmHeap::Block block = lookup<Context>(context).svm().find(pointer).value_or(SvmHeap::Block{});
    if (block.type == CL_MEM_TYPE_UNKNOWN_INTEL) block = {};
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL: return reply.value<cl_uint>(block.type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return reply.value<const void *>(block.begin);
    case CL_MEM_ALLOC_SIZE_INTEL: return reply.value<size_t>(block.size);
    case CL_MEM_ALLOC_DEVICE_INTEL: return reply.value<cl_device_id>(block.device);
    case CL_MEM_ALLOC_FLAGS_INTEL: return reply.value<cl_bitfield>(block.flags);
    default: unknown_query(name);
    }
  });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void *pointer) {
  return guard(__func__, [&] { set_pointer_argument(lookup<Kernel>(kernel), index, pointer); });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void *pointer, const void *pattern, size_t pattern_size,
                             size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    Fill fill = svm_fill(q, pointer, pattern, pattern_size, size);
    submit(q, CL_COMMAND_MEMFILL_INTEL, std::move(fill), wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void *pointer, cl_int value, size_t size, cl_uint wait_count,
                            const cl_event *waits, cl_event *event) {
  const auto byte = static_cast<cl_uchar>(value);
  return clEnqueueMemFillINTEL(queue, pointer, &byte, 1, size, wait_count, waits, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *destination, const void *source,
                            size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    Copy copy = svm_copy(q, destination, source, size);
    submit(q, CL_COMMAND_MEMCPY_INTEL, std::move(copy), wait_list(q, wait_count, waits), event, blocking);
  });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *pointer, size_t size, cl_mem_migration_flags flags,
                                cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    checked_migration(flags);
    enqueue_hint(CL_COMMAND_MIGRATEMEM_INTEL, q, pointer, size, wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void *pointer, size_t size, cl_mem_advice_intel,
                               cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    enqueue_hint(CL_COMMAND_MEMADVISE_INTEL, q, pointer, size, wait_list(q, wait_count, waits), event);
  });
}

ExtensionFunctions api::unified_memory_functions() {
  static const ExtensionFunction functions[] = {
      EXTENSION_FUNCTION(clHostMemAllocINTEL),      EXTENSION_FUNCTION(clDeviceMemAllocINTEL),
      EXTENSION_FUNCTION(clSharedMemAllocINTEL),    EXTENSION_FUNCTION(clMemFreeINTEL),
      EXTENSION_FUNCTION(clMemBlockingFreeINTEL),   EXTENSION_FUNCTION(clGetMemAllocInfoINTEL),
      EXTENSION_FUNCTION(clEnqueueMemFillINTEL),    EXTENSION_FUNCTION(clSetKernelArgMemPointerINTEL),
      EXTENSION_FUNCTION(clEnqueueMemsetINTEL),     EXTENSION_FUNCTION(clEnqueueMemcpyINTEL),
      EXTENSION_FUNCTION(clEnqueueMigrateMemINTEL), EXTENSION_FUNCTION(clEnqueueMemAdviseINTEL)};
  return functions;
}
