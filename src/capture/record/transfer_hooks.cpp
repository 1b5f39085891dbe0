#include "capture/format/geometry.h"
#include "capture/record/hooks.h"
#include "capture/record/submission.h"

namespace runnel::capture::record {
namespace {

using Table = cl_icd_dispatch;
using Sizes = const size_t *;
using Call = DriverCall;

/// A region with its memory, which is null where the recorder cannot follow the command.
struct Place {
  std::shared_ptr<MemoryState> memory;
  Region region;
};

Place place(cl_mem handle, Region region) {
  const auto lock = Recorder::get().lock();
  auto memory = Recorder::get().memories.find(handle);
  if (!memory || !region.extent[0] || !region.extent[1] || !region.extent[2]) return {};
  region.memory = memory->described.id;
  return {std::move(memory), region};
}

Place bytes_of(cl_mem buffer, size_t offset, size_t size) { return place(buffer, linear_region(0, offset, size)); }

Place pixels_of(cl_mem image, Sizes origin, Sizes extent) {
  if (!origin || !extent) return {};
  return place(image, {0, {origin[0], origin[1], origin[2]}, {extent[0], extent[1], extent[2]}});
}

Place rows_of(cl_mem buffer, Sizes origin, Sizes extent, size_t row_pitch, size_t slice_pitch) {
  Place rows = pixels_of(buffer, origin, extent);
  rows.region.row_pitch = row_pitch ? row_pitch : rows.region.extent[0];
  rows.region.slice_pitch = slice_pitch ? slice_pitch : rows.region.row_pitch * rows.region.extent[1];
  return rows;
}

Place svm_bytes(const void *pointer, size_t size) {
  const auto lock = Recorder::get().lock();
  auto memory = Recorder::get().svm_at(pointer);
  if (!memory || !size) return {};
  const uint64_t offset = static_cast<const char *>(pointer) - static_cast<const char *>(memory->svm);
  if (size > memory->described.size - offset) return {};
  const Region region = linear_region(memory->described.id, offset, size);
  return {std::move(memory), region};
}

/// The buffer's side of a copy to or from an image.
Place bytes_for(const Place &pixels, cl_mem buffer, size_t offset) {
  if (!pixels.memory) return {};
  const Triple &extent = pixels.region.extent;
  return bytes_of(buffer, offset, extent[0] * extent[1] * extent[2] * pixel_size(pixels.memory->described.image));
}

HostRows host_rows(const void *pointer, Sizes origin, Sizes extent, size_t row_pitch, size_t slice_pitch) {
  if (!pointer || !origin || !extent) return {};
  if (!row_pitch) row_pitch = extent[0];
  if (!slice_pitch) slice_pitch = row_pitch * extent[1];
  return {static_cast<const char *>(pointer) + origin[2] * slice_pitch + origin[1] * row_pitch + origin[0], row_pitch,
          slice_pitch};
}

HostRows host_pixels(const Place &image, const void *pointer, size_t row_pitch, size_t slice_pitch) {
  return image.memory ? image_rows(image.memory->described, pointer, row_pitch, slice_pitch) : HostRows{};
}

struct Transfer {
  Place from, to;
  bool awaited = false;
  const HostRows *arrives_in = nullptr; ///< Of a read. It holds after the driver's call.
  HostRows source;                      ///< Of a write that does not block.
};

/// Passes a transfer to the driver. `describe` learns whether its result is at hand, and gives the record for the
/// command's order.
template <class Describe>
cl_int submit(const Enqueue &enqueue, const Transfer &transfer, const Call &call, Describe describe) {
  Recorder &recorder = Recorder::get();
  auto lock = recorder.lock();
  Submission submission(recorder, enqueue);
  const auto record = [&](bool has_result) {
    std::shared_ptr<_cl_event> event;
    if (transfer.source.start && next.clRetainEvent(*submission.event()) == CL_SUCCESS)
      event.reset(*submission.event(), next.clReleaseEvent);
    submission.record([transfer, event, make = describe(has_result)](const Order &order) {
      Recorder::get().write(make(order));
      if (event) watch_source(*transfer.to.memory, transfer.to.region, transfer.source, event);
    });
  };
  if (submission.is_valid()) {
    if (transfer.from.memory) submission.use(transfer.from.memory, transfer.from.region, false);
    if (transfer.to.memory) submission.use(transfer.to.memory, transfer.to.region, true);
    submission.prepare((transfer.awaited && !enqueue.blocking) || transfer.source.start);
  }
  if (transfer.arrives_in && transfer.arrives_in->start)
    check_sources_within(*transfer.from.memory, transfer.from.region, *transfer.arrives_in);
  else if (transfer.awaited)
    check_all_sources();
  // Other threads' commands that follow it are recorded when the user event is set, before this call returns.
  const bool may_be_overtaken = submission.is_gated() && enqueue.blocking;
  const bool recorded_early = may_be_overtaken && transfer.to.memory;
  if (recorded_early) record(false);
  lock.unlock();
  const cl_int status = call(submission.event());
  const bool complete = status == CL_SUCCESS && submission.is_valid() && transfer.awaited && submission.wait();
  lock.lock();
  if (enqueue.blocking) check_sources_of_finished_writes();
  if (status != CL_SUCCESS) submission.withdraw();
  if (status != CL_SUCCESS || !submission.is_valid()) return status;
  if (transfer.arrives_in && !complete)
    expect_arrival(*transfer.from.memory, transfer.from.region, *transfer.arrives_in, *submission.event());
  if (!recorded_early) record(complete && (!may_be_overtaken || submission.is_alone()));
  lock.unlock();
  submission.conclude();
  return status;
}

/// A command that moves nothing that the recorder knows of.
cl_int pass(const Enqueue &enqueue, const Call &call, bool awaited = false) {
  return submit(enqueue, {{}, {}, awaited}, call,
                [](bool) { return [](const Order &order) { return Marker{order}; }; });
}

cl_int from_host(const Enqueue &enqueue, const Place &to, HostRows rows, const Call &call) {
  if (!to.memory) return pass(enqueue, call);
  // Behind a user event, the host's bytes count as they are when that is set.
  return submit(enqueue, {.to = to, .source = enqueue.blocking ? HostRows{} : rows}, call, [&](bool) {
    return [to, rows](const Order &order) { return Write{order, to.region, store_rows(*to.memory, to.region, rows)}; };
  });
}

/// Even a read that does not block is waited for: the program may change or free the bytes as soon as they arrive.
cl_int to_host(const Enqueue &enqueue, const Place &from, const HostRows &rows, const Call &call) {
  if (!from.memory) return pass(enqueue, call);
  return submit(enqueue, {from, {}, true, &rows}, call, [&](bool complete) {
    return [region = from.region, data = complete ? store_rows(*from.memory, from.region, rows)
                                                  : Data{}](const Order &order) { return Read{order, region, data}; };
  });
}

cl_int copy(const Enqueue &enqueue, const Place &from, const Place &to, const Call &call) {
  if (!from.memory || !to.memory) return pass(enqueue, call);
  return submit(enqueue, {from, to}, call, [&](bool) {
    return [from = from.region, to = to.region](const Order &order) { return Copy{order, from, to}; };
  });
}

cl_int fill(const Enqueue &enqueue, const Place &to, const void *pattern, size_t size, const Call &call) {
  if (!to.memory) return pass(enqueue, call);
  return submit(enqueue, {{}, to}, call, [&](bool) {
    std::string bytes(static_cast<const char *>(pattern), size);
    if (is_image(to.memory->described)) bytes.resize(sizeof(cl_float4));
    return [region = to.region, bytes](const Order &order) { return Fill{order, region, bytes}; };
  });
}

/// `call` fills in `rows`.
cl_int map(const Enqueue &enqueue, const Place &place, cl_map_flags flags, const HostRows &rows, const Call &call) {
  const cl_int status =
      flags & CL_MAP_WRITE_INVALIDATE_REGION ? pass(enqueue, call) : to_host(enqueue, place, rows, call);
  const auto lock = Recorder::get().lock();
  if (status == CL_SUCCESS && place.memory)
    place.memory->mappings.insert({rows.start, {place.region, rows, flags != CL_MAP_READ}});
  return status;
}

cl_int unmap(const Enqueue &enqueue, const std::shared_ptr<MemoryState> &memory, const void *pointer,
             const Call &call) {
  auto lock = Recorder::get().lock();
  check_all_sources();
  auto node = memory ? memory->mappings.extract(pointer) : decltype(memory->mappings)::node_type();
  const bool wrote = node && node.mapped().writable;
  const Region region = wrote ? node.mapped().region : Region{};
  const Data data = wrote ? store_rows(*memory, region, node.mapped().rows) : Data{};
  lock.unlock();
  const cl_int status = !wrote ? pass(enqueue, call) : submit(enqueue, {{}, {memory, region}}, call, [&](bool) {
    return [region, data](const Order &order) { return Write{order, region, data, Write::Cause::Unmap}; };
  });
  lock.lock();
  if (status != CL_SUCCESS && node) memory->mappings.insert(std::move(node));
  return status;
}

// Every enqueue ends with these three parameters.
#define WAITS cl_uint count, const cl_event *waits, cl_event *event
#define ENQUEUE(blocking)                                                                                              \
  Enqueue { queue, count, waits, event, (blocking) != CL_FALSE }
#define CALL(...) [&](cl_event *out) { return call(queue, __VA_ARGS__, count, waits, out); }

void hook_buffers(Table &table) {
  hook<&Table::clEnqueueReadBuffer>(
      table, [](auto call, auto queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *host, WAITS) {
        return to_host(ENQUEUE(blocking), bytes_of(buffer, offset, size), {host},
                       CALL(buffer, blocking, offset, size, host));
      });
  hook<&Table::clEnqueueWriteBuffer>(table, [](auto call, auto queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                               size_t size, const void *host, WAITS) {
    return from_host(ENQUEUE(blocking), bytes_of(buffer, offset, size), {host},
                     CALL(buffer, blocking, offset, size, host));
  });
  hook<&Table::clEnqueueCopyBuffer>(table, [](auto call, auto queue, cl_mem from, cl_mem to, size_t from_offset,
                                              size_t to_offset, size_t size, WAITS) {
    return copy(ENQUEUE(CL_FALSE), bytes_of(from, from_offset, size), bytes_of(to, to_offset, size),
                CALL(from, to, from_offset, to_offset, size));
  });
  hook<&Table::clEnqueueFillBuffer>(table, [](auto call, auto queue, cl_mem buffer, const void *pattern,
                                              size_t pattern_size, size_t offset, size_t size, WAITS) {
    return fill(ENQUEUE(CL_FALSE), bytes_of(buffer, offset, size), pattern, pattern_size,
                CALL(buffer, pattern, pattern_size, offset, size));
  });
}

void hook_rectangles(Table &table) {
  const auto with_host = [](auto call, auto queue, cl_mem buffer, cl_bool blocking, Sizes origin, Sizes host_origin,
                            Sizes extent, size_t row, size_t slice, size_t host_row, size_t host_slice, auto *host,
                            WAITS) {
    const Place rows = rows_of(buffer, origin, extent, row, slice);
    const HostRows other = host_rows(host, host_origin, extent, host_row, host_slice);
    const Call enqueue = CALL(buffer, blocking, origin, host_origin, extent, row, slice, host_row, host_slice, host);
    return std::is_same_v<decltype(host), void *> ? to_host(ENQUEUE(blocking), rows, other, enqueue)
                                                  : from_host(ENQUEUE(blocking), rows, other, enqueue);
  };
  hook<&Table::clEnqueueReadBufferRect>(table, with_host);
  hook<&Table::clEnqueueWriteBufferRect>(table, with_host);
  hook<&Table::clEnqueueCopyBufferRect>(table, [](auto call, auto queue, cl_mem from, cl_mem to, Sizes from_origin,
                                                  Sizes to_origin, Sizes extent, size_t from_row, size_t from_slice,
                                                  size_t to_row, size_t to_slice, WAITS) {
    return copy(ENQUEUE(CL_FALSE), rows_of(from, from_origin, extent, from_row, from_slice),
                rows_of(to, to_origin, extent, to_row, to_slice),
                CALL(from, to, from_origin, to_origin, extent, from_row, from_slice, to_row, to_slice));
  });
}

void hook_images(Table &table) {
  const auto with_host = [](auto call, auto queue, cl_mem image, cl_bool blocking, Sizes origin, Sizes extent,
                            size_t row, size_t slice, auto *host, WAITS) {
    const Place pixels = pixels_of(image, origin, extent);
    const HostRows other = host_pixels(pixels, host, row, slice);
    const Call enqueue = CALL(image, blocking, origin, extent, row, slice, host);
    return std::is_same_v<decltype(host), void *> ? to_host(ENQUEUE(blocking), pixels, other, enqueue)
                                                  : from_host(ENQUEUE(blocking), pixels, other, enqueue);
  };
  hook<&Table::clEnqueueReadImage>(table, with_host);
  hook<&Table::clEnqueueWriteImage>(table, with_host);
  hook<&Table::clEnqueueCopyImage>(table, [](auto call, auto queue, cl_mem from, cl_mem to, Sizes from_origin,
                                             Sizes to_origin, Sizes extent, WAITS) {
    return copy(ENQUEUE(CL_FALSE), pixels_of(from, from_origin, extent), pixels_of(to, to_origin, extent),
                CALL(from, to, from_origin, to_origin, extent));
  });
  hook<&Table::clEnqueueCopyImageToBuffer>(
      table, [](auto call, auto queue, cl_mem image, cl_mem buffer, Sizes origin, Sizes extent, size_t offset, WAITS) {
        const Place pixels = pixels_of(image, origin, extent);
        return copy(ENQUEUE(CL_FALSE), pixels, bytes_for(pixels, buffer, offset),
                    CALL(image, buffer, origin, extent, offset));
      });
  hook<&Table::clEnqueueCopyBufferToImage>(
      table, [](auto call, auto queue, cl_mem buffer, cl_mem image, size_t offset, Sizes origin, Sizes extent, WAITS) {
        const Place pixels = pixels_of(image, origin, extent);
        return copy(ENQUEUE(CL_FALSE), bytes_for(pixels, buffer, offset), pixels,
                    CALL(buffer, image, offset, origin, extent));
      });
  hook<&Table::clEnqueueFillImage>(
      table, [](auto call, auto queue, cl_mem image, const void *colour, Sizes origin, Sizes extent, WAITS) {
        const Place pixels = pixels_of(image, origin, extent);
        const bool depth = pixels.memory && pixels.memory->described.image.channel_order == CL_DEPTH;
        return fill(ENQUEUE(CL_FALSE), pixels, colour, depth ? sizeof(cl_float) : sizeof(cl_float4),
                    CALL(image, colour, origin, extent));
      });
}

void hook_maps(Table &table) {
  hook<&Table::clEnqueueMapBuffer>(table, [](auto call, auto queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                                             size_t offset, size_t size, WAITS, cl_int *status_out) {
    HostRows rows;
    const cl_int status = map(ENQUEUE(blocking), bytes_of(buffer, offset, size), flags, rows, [&](cl_event *out) {
      cl_int result = CL_SUCCESS;
      rows.start = call(queue, buffer, blocking, flags, offset, size, count, waits, out, &result);
      return result;
    });
    if (status_out) *status_out = status;
    return const_cast<void *>(rows.start);
  });
  hook<&Table::clEnqueueMapImage>(table, [](auto call, auto queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                                            Sizes origin, Sizes extent, size_t *row, size_t *slice, WAITS,
                                            cl_int *status_out) {
    const Place pixels = pixels_of(image, origin, extent);
    HostRows rows;
    void *pointer = nullptr;
    const cl_int status = map(ENQUEUE(blocking), pixels, flags, rows, [&](cl_event *out) {
      cl_int result = CL_SUCCESS;
      pointer = call(queue, image, blocking, flags, origin, extent, row, slice, count, waits, out, &result);
      if (pointer) rows = host_pixels(pixels, pointer, *row, slice ? *slice : 0);
      return result;
    });
    if (status_out) *status_out = status;
    return pointer;
  });
  hook<&Table::clEnqueueUnmapMemObject>(table, [](auto call, auto queue, cl_mem memory, void *pointer, WAITS) {
    return unmap(ENQUEUE(CL_FALSE), bytes_of(memory, 0, 1).memory, pointer, CALL(memory, pointer));
  });
}

void hook_svm(Table &table) {
  hook<&Table::clEnqueueSVMMemcpy>(
      table, [](auto call, auto queue, cl_bool blocking, void *to, const void *from, size_t size, WAITS) {
        return copy_svm(ENQUEUE(blocking), to, from, size, CALL(blocking, to, from, size));
      });
  hook<&Table::clEnqueueSVMMemFill>(
      table, [](auto call, auto queue, void *to, const void *pattern, size_t pattern_size, size_t size, WAITS) {
        return fill_svm(ENQUEUE(CL_FALSE), to, pattern, pattern_size, size, CALL(to, pattern, pattern_size, size));
      });
  hook<&Table::clEnqueueSVMMap>(
      table, [](auto call, auto queue, cl_bool blocking, cl_map_flags flags, void *pointer, size_t size, WAITS) {
        return map(ENQUEUE(blocking), svm_bytes(pointer, size), flags, {pointer}, CALL(blocking, flags, pointer, size));
      });
  hook<&Table::clEnqueueSVMUnmap>(table, [](auto call, auto queue, void *pointer, WAITS) {
    return unmap(ENQUEUE(CL_FALSE), svm_bytes(pointer, 1).memory, pointer, CALL(pointer));
  });
}

} // namespace

cl_int copy_svm(const Enqueue &enqueue, void *to, const void *from, size_t size, const Call &call) {
  const Place source = svm_bytes(from, size), target = svm_bytes(to, size);
  if (source.memory && target.memory) return copy(enqueue, source, target, call);
  if (source.memory) return to_host(enqueue, source, {to}, call);
  return target.memory ? from_host(enqueue, target, {from}, call) : pass(enqueue, call, true);
}

cl_int fill_svm(const Enqueue &enqueue, void *to, const void *pattern, size_t pattern_size, size_t size,
                const Call &call) {
  return fill(enqueue, svm_bytes(to, size), pattern, pattern_size, call);
}

cl_int pass_command(const Enqueue &enqueue, const Call &call) { return pass(enqueue, call); }

void hook_transfers(Table &table) {
  hook_buffers(table);
  hook_rectangles(table);
  hook_images(table);
  hook_maps(table);
  hook_svm(table);
}

} // namespace runnel::capture::record
