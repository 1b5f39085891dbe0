#include "api/commands.h"
#include "api/enqueue.h"
#include "api/memory_rules.h"

namespace {

cl_mem create_buffer(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                     void *host_ptr) {
  auto &c = lookup<Context>(context);
  auto list = checked_properties(properties);
  flags = checked_flags(flags, host_ptr);
  require(size > 0 && size <= c.max_allocation(), CL_INVALID_BUFFER_SIZE, "the size is {}, and must be from 1 to {}",
          size, c.max_allocation());
  require(!host_ptr || !c.svm().find(host_ptr).value_or(SvmHeap::Block{}).space, CL_INVALID_HOST_PTR,
          "the host pointer is in the memory of a GPU");
  if (const auto block = flags & CL_MEM_USE_HOST_PTR ? c.svm().find(host_ptr) : std::nullopt)
    require(static_cast<std::byte *>(host_ptr) + size <= block->begin + block->size, CL_INVALID_BUFFER_SIZE,
            "{} bytes pass the end of the SVM allocation", size);
  return to_user(make_ref<Buffer>(c, flags, size, host_ptr, std::move(list)));
}

void require_inside(const Buffer &buffer, size_t offset, size_t size) {
  require(buffer.contains(offset, size), CL_INVALID_VALUE, "{} bytes at {} pass the buffer's end ({})", size, offset,
          buffer.size());
}

Place span_of(Buffer &buffer, size_t offset, size_t size) {
  require_inside(buffer, offset, size);
  return Place::in(buffer, offset);
}

Place host_span(const void *pointer) {
  require(pointer, CL_INVALID_VALUE, "the host pointer is null");
  return Place::host(pointer);
}

Size3 checked_region(const size_t *region) {
  require(region, CL_INVALID_VALUE, "the region is null");
  require(region[0] && region[1] && region[2], CL_INVALID_VALUE, "the region is {} x {} x {}, which is empty",
          region[0], region[1], region[2]);
  return {region[0], region[1], region[2]};
}

size_t multiply_add(size_t a, size_t b, size_t c) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result), CL_INVALID_VALUE,
          "the rectangle's offsets overflow");
  return result;
}

/// One side of a rectangular transfer, with its default pitches filled in.
struct Rectangle {
  Rectangle(const size_t *origin, const Size3 &region, size_t given_row_pitch, size_t given_slice_pitch)
      : row_pitch(given_row_pitch ? given_row_pitch : region[0]),
        slice_pitch(given_slice_pitch ? given_slice_pitch : multiply_add(region[1], row_pitch, 0)) {
    require(origin, CL_INVALID_VALUE, "an origin is null");
    require(row_pitch >= region[0], CL_INVALID_VALUE, "a row pitch of {} is less than a row", row_pitch);
    require(slice_pitch >= multiply_add(region[1], row_pitch, 0) && slice_pitch % row_pitch == 0, CL_INVALID_VALUE,
            "a slice pitch of {} is not {} or more whole rows of {}", slice_pitch, region[1], row_pitch);
    offset = multiply_add(origin[2], slice_pitch, multiply_add(origin[1], row_pitch, origin[0]));
    extent = multiply_add(region[2] - 1, slice_pitch, multiply_add(region[1] - 1, row_pitch, region[0]));
  }

  Place in(Buffer &buffer) const {
    require_inside(buffer, offset, extent);
    return Place::in(buffer, offset, row_pitch, slice_pitch);
  }
  Place in(const void *pointer) const {
    return Place::host(host_span(pointer).address + offset, row_pitch, slice_pitch);
  }

  size_t row_pitch;
  size_t slice_pitch;
  size_t offset;
  size_t extent;
};

} // namespace

Copy api::buffer_copy(const Queue &q, cl_mem source, cl_mem destination, size_t source_offset,
                      size_t destination_offset, size_t size) {
  auto &from = lookup<Buffer>(source, q.context());
  auto &to = lookup<Buffer>(destination, q.context());
  Copy copy{span_of(from, source_offset, size), span_of(to, destination_offset, size), {size, 1, 1}};
  require_no_overlap(copy);
  return copy;
}

Copy api::rectangle_copy(const Queue &q, cl_mem source, cl_mem destination, const size_t *source_origin,
                         const size_t *destination_origin, const size_t *region, size_t source_row_pitch,
                         size_t source_slice_pitch, size_t destination_row_pitch, size_t destination_slice_pitch) {
  auto &from = lookup<Buffer>(source, q.context());
  auto &to = lookup<Buffer>(destination, q.context());
  const Size3 box = checked_region(region);
  Copy copy{Rectangle(source_origin, box, source_row_pitch, source_slice_pitch).in(from),
            Rectangle(destination_origin, box, destination_row_pitch, destination_slice_pitch).in(to), box};
  require(&from != &to || copy.from.row_pitch == copy.to.row_pitch || copy.from.slice_pitch == copy.to.slice_pitch,
          CL_INVALID_VALUE, "within one buffer, the row pitches and the slice pitches may not both differ");
  require_no_overlap(copy);
  return copy;
}

Fill api::buffer_fill(const Queue &q, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
                      size_t size) {
  auto &b = lookup<Buffer>(buffer, q.context());
  return {span_of(b, offset, size), {size, 1, 1}, checked_pattern(pattern, pattern_size, offset, size)};
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] { return create_buffer(context, nullptr, flags, size, host_ptr); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                    size_t size, void *host_ptr, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] { return create_buffer(context, properties, flags, size, host_ptr); });
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *create_info,
                         cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    auto &parent = lookup<Buffer>(buffer);
    require(!parent.parent(), CL_INVALID_MEM_OBJECT, "the buffer is itself a sub-buffer");
    const cl_mem_flags all_flags = inherited_flags(flags, parent);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && create_info, CL_INVALID_VALUE, "no region is given");
    const auto [origin, size] = *static_cast<const cl_buffer_region *>(create_info);
    require_inside(parent, origin, size);
    require(size > 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    require(origin % memory_alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin {} is not a multiple of {}",
            origin, memory_alignment);
    return to_user(make_ref<Buffer>(parent, all_flags, origin, size));
  });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void *pointer, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    auto &b = lookup<Buffer>(buffer, q.context());
    Copy copy{span_of(b, offset, size), host_span(pointer), {size, 1, 1}};
    require_host_readable(b);
    submit(q, CL_COMMAND_READ_BUFFER, std::move(copy), wait_list(q, wait_count, waits), event, blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void *pointer, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    auto &b = lookup<Buffer>(buffer, q.context());
    Copy copy{host_span(pointer), span_of(b, offset, size), {size, 1, 1}};
    require_host_writable(b);
    submit(q, CL_COMMAND_WRITE_BUFFER, std::move(copy), wait_list(q, wait_count, waits), event, blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem destination, size_t source_offset,
                           size_t destination_offset, size_t size, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    Copy copy = buffer_copy(q, source, destination, source_offset, destination_offset, size);
    submit(q, CL_COMMAND_COPY_BUFFER, std::move(copy), wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                               const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *pointer,
                               cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    auto &b = lookup<Buffer>(buffer, q.context());
    const Size3 box = checked_region(region);
    Copy copy{Rectangle(buffer_origin, box, buffer_row_pitch, buffer_slice_pitch).in(b),
              Rectangle(host_origin, box, host_row_pitch, host_slice_pitch).in(pointer), box};
    require_host_readable(b);
    submit(q, CL_COMMAND_READ_BUFFER_RECT, std::move(copy), wait_list(q, wait_count, waits), event, blocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                                const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                                size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                const void *pointer, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    auto &b = lookup<Buffer>(buffer, q.context());
    const Size3 box = checked_region(region);
    Copy copy{Rectangle(host_origin, box, host_row_pitch, host_slice_pitch).in(pointer),
              Rectangle(buffer_origin, box, buffer_row_pitch, buffer_slice_pitch).in(b), box};
    require_host_writable(b);
    submit(q, CL_COMMAND_WRITE_BUFFER_RECT, std::move(copy), wait_list(q, wait_count, waits), event, blocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t *source_origin,
                               const size_t *destination_origin, const size_t *region, size_t source_row_pitch,
                               size_t source_slice_pitch, size_t destination_row_pitch, size_t destination_slice_pitch,
                               cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    Copy copy = rectangle_copy(q, source, destination, source_origin, destination_origin, region, source_row_pitch,
                               source_slice_pitch, destination_row_pitch, destination_slice_pitch);
    submit(q, CL_COMMAND_COPY_BUFFER_RECT, std::move(copy), wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    Fill fill = buffer_fill(q, buffer, pattern, pattern_size, offset, size);
    submit(q, CL_COMMAND_FILL_BUFFER, std::move(fill), wait_list(q, wait_count, waits), event);
  });
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    auto &q = lookup<Queue>(queue);
    auto &b = lookup<Buffer>(buffer, q.context());
    require(size > 0, CL_INVALID_VALUE, "the size to map is 0");
    require_inside(b, offset, size);
    return submit_map(q, CL_COMMAND_MAP_BUFFER, b, {offset, size, flags}, wait_list(q, wait_count, waits), event,
                      blocking);
  });
}
