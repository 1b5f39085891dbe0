#include "api/commands.h"
#include "api/enqueue.h"
#include "api/memory_rules.h"

#include <algorithm>
#include <bit>

namespace {

void require_valid_flags(const Context &context, cl_svm_mem_flags flags) {
  constexpr cl_svm_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
  const bool fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER, atomics = flags & CL_MEM_SVM_ATOMICS;
  require(!(flags & ~(access | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)) &&
              std::popcount(flags & access) <= 1 && (fine || !atomics),
          CL_INVALID_VALUE, "{:#x} is not a valid set of SVM flags", flags);
  const cl_device_svm_capabilities needed = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                            (fine ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
                                            (atomics ? CL_DEVICE_SVM_ATOMICS : 0);
  require(std::ranges::any_of(context.devices(), [&](auto &device) { return (device->info().svm & needed) == needed; }),
          CL_INVALID_VALUE, "no device of the context has this kind of SVM");
}

Queue &svm_queue(cl_command_queue queue) {
  auto &q = lookup<Queue>(queue);
  require(q.device().info().svm, CL_INVALID_OPERATION, "the queue's device has no SVM");
  return q;
}

/// A size of 0 stands for the whole block.
Handover::Span span_to_hand_over(const Queue &queue, const void *pointer, size_t size) {
  const auto block = size ? std::nullopt : queue.context().svm().find(pointer);
  if (block) return {Place::host(block->begin), block->size};
  return {svm_span(queue, pointer, size), size};
}

} // namespace

Place api::svm_span(const Queue &queue, const void *pointer, size_t size) {
  require(pointer, CL_INVALID_VALUE, "a pointer is null");
  Place place = Place::host(pointer);
  const auto block = queue.context().svm().find(pointer);
  if (!block) return place;
  const size_t room = block->begin + block->size - static_cast<const std::byte *>(pointer);
  require(size <= room, CL_INVALID_VALUE, "{} bytes pass the end of the allocation, which is {} away", size, room);
  locate(place, queue);
  return place;
}

Copy api::svm_copy(const Queue &queue, void *destination, const void *source, size_t size) {
  Copy copy{svm_span(queue, source, size), svm_span(queue, destination, size), {size, 1, 1}};
  require_no_overlap(copy);
  return copy;
}

Fill api::svm_fill(const Queue &queue, void *pointer, const void *pattern, size_t pattern_size, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return {svm_span(queue, pointer, size), {size, 1, 1}, checked_pattern(pattern, pattern_size, address, size)};
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return guard(__func__, nullptr, [&] {
    auto &c = lookup<Context>(context);
    require_valid_flags(c, flags);
    require(size > 0 && size <= c.max_allocation(), CL_INVALID_BUFFER_SIZE, "the size is {}, and must be from 1 to {}",
            size, c.max_allocation());
    require(std::popcount(alignment) <= 1, CL_INVALID_VALUE, "alignment {} is not a power of two", alignment);
    std::unique_ptr<Allocation> memory = c.allocate_shared(size, alignment);
    std::byte *const pointer = memory->data();
    c.svm().add(std::move(memory), {pointer, size});
    if (observer) observer->allocated_svm("clSVMAlloc", c, pointer, size, flags);
    return static_cast<void *>(pointer);
  });
}

void clSVMFree(cl_context context, void *pointer) {
  guard(__func__, [&] {
    auto &c = lookup<Context>(context);
    if (observer) observer->released(pointer);
    require(!pointer || c.free_svm(pointer), CL_INVALID_VALUE, "{} is not an SVM allocation of this context", pointer);
  });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void *pointers[],
                        void(CL_CALLBACK *free_function)(cl_command_queue, cl_uint, void *[], void *), void *user_data,
                        cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = svm_queue(queue);
    require((count == 0) == (pointers == nullptr), CL_INVALID_VALUE, "the list of pointers is {}, but its length is {}",
            pointers ? "given" : "null", count);
    const auto free_all = [=, &q, list = std::vector<void *>(pointers, pointers + count)]() mutable {
      if (free_function) return free_function(&q, count, list.data(), user_data);
      for (void *pointer : list) clSVMFree(&q.context(), pointer);
    };
    submit(q, CL_COMMAND_SVM_FREE, HostCall{free_all}, wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *destination, const void *source, size_t size,
                          cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = svm_queue(queue);
    Copy copy = svm_copy(q, destination, source, size);
    submit(q, CL_COMMAND_SVM_MEMCPY, std::move(copy), wait_list(q, wait_count, waits), event, blocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *pointer, const void *pattern, size_t pattern_size, size_t size,
                           cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = svm_queue(queue);
    Fill fill = svm_fill(q, pointer, pattern, pattern_size, size);
    submit(q, CL_COMMAND_SVM_MEMFILL, std::move(fill), wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer, size_t size,
                       cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = svm_queue(queue);
    require(size > 0, CL_INVALID_VALUE, "the size to map is 0");
    require_valid_map_flags(flags);
    Handover map{
        {span_to_hand_over(q, pointer, size)}, Handover::To::Host, flags != CL_MAP_WRITE_INVALIDATE_REGION, flags};
    submit(q, CL_COMMAND_SVM_MAP, std::move(map), wait_list(q, wait_count, waits), event, blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint wait_count, const cl_event *waits,
                         cl_event *event) {
  return guard(__func__, [&] {
    auto &q = svm_queue(queue);
    Handover unmap{{span_to_hand_over(q, pointer, 0)}, Handover::To::Device, true};
    submit(q, CL_COMMAND_SVM_UNMAP, std::move(unmap), wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                              cl_event *event) {
  return guard(__func__, [&] {
    auto &q = svm_queue(queue);
    require(count && pointers, CL_INVALID_VALUE, "the list of pointers is empty");
    Handover migration = checked_migration(flags);
    for (cl_uint i = 0; i < count; ++i)
      migration.spans.push_back(span_to_hand_over(q, pointers[i], sizes ? sizes[i] : 0));
    submit(q, CL_COMMAND_SVM_MIGRATE_MEM, std::move(migration), wait_list(q, wait_count, waits), event);
  });
}
