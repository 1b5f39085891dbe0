// Reading, writing, copying, filling and mapping images.
#include "api/commands.h"
#include "api/enqueue.h"
#include "api/memory_rules.h"
#include "runtime/image.h"

namespace {

/// A box of texels that is known to be inside its image.
class Box {
public:
  Box(Image &image, const size_t *origin, const size_t *region) : image_(image) {
    require(origin && region, CL_INVALID_VALUE, "the origin or the region is null");
    const Size3 &extent = image.layout().extent;
    for (size_t axis = 0; axis < 3; axis++) {
      origin_[axis] = origin[axis];
      size_[axis] = region[axis];
      require(region[axis] > 0, CL_INVALID_VALUE, "region[{}] is 0", axis);
      require(origin[axis] < extent[axis] && region[axis] <= extent[axis] - origin[axis], CL_INVALID_VALUE,
              "{} pixels from {} pass the image's end ({}) along axis {}", region[axis], origin[axis], extent[axis],
              axis);
    }
  }

  Place place() const { return image_.place_of(origin_); }
  Size3 region() const { return {size_[0] * image_.layout().texel_bytes, size_[1], size_[2]}; }

  Place on_host(const void *pointer, size_t row_pitch, size_t slice_pitch) const {
    require(pointer, CL_INVALID_VALUE, "the host pointer is null");
    ImageLayout layout{image_.type(), image_.layout().texel_bytes, size_};
    require(layout.has_slices() || !slice_pitch, CL_INVALID_VALUE, "the slice pitch must be 0 for a 1D or 2D image");
    layout.set_pitches(row_pitch, slice_pitch, CL_INVALID_VALUE);
    return Place::host(pointer, layout.y_step(), layout.z_step());
  }

  /// Without padding.
  Place in_buffer(Buffer &buffer, size_t offset) const {
    require(image_.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || image_.parent() != &buffer, CL_INVALID_MEM_OBJECT,
            "the image was made from the same buffer");
    const Size3 bytes = region();
    require(buffer.contains(offset, volume(bytes)), CL_INVALID_VALUE, "{} bytes at {} pass the buffer's end ({})",
            volume(bytes), offset, buffer.size());
    return Place::in(buffer, offset, bytes[0], bytes[0] * bytes[1]);
  }

  Mapping mapping(cl_map_flags flags) const {
    const ImageLayout &layout = image_.layout();
    return {layout.offset_of(origin_), layout.offset_of({size_[0], size_[1] - 1, size_[2] - 1}), flags};
  }

  bool overlaps(const Box &other) const {
    const auto meet_along = [&](size_t axis) {
      return origin_[axis] < other.origin_[axis] + other.size_[axis] &&
             other.origin_[axis] < origin_[axis] + size_[axis];
    };
    return &image_ == &other.image_ && meet_along(0) && meet_along(1) && meet_along(2);
  }

private:
  Image &image_;
  Size3 origin_;
  Size3 size_;
};

} // namespace

Copy api::image_copy(const Queue &q, cl_mem source, cl_mem destination, const size_t *source_origin,
                     const size_t *destination_origin, const size_t *region) {
  auto &from_image = lookup<Image>(source, q.context());
  auto &to_image = lookup<Image>(destination, q.context());
  require(from_image.format() == to_image.format(), CL_IMAGE_FORMAT_MISMATCH, "the images differ in format");
  const Box from(from_image, source_origin, region);
  const Box to(to_image, destination_origin, region);
  require(!from.overlaps(to), CL_MEM_COPY_OVERLAP, "the two regions of the image overlap");
  return {from.place(), to.place(), to.region()};
}

Copy api::image_to_buffer_copy(const Queue &q, cl_mem image, cl_mem buffer, const size_t *origin, const size_t *region,
                               size_t offset) {
  auto &b = lookup<Buffer>(buffer, q.context());
  const Box box(lookup<Image>(image, q.context()), origin, region);
  return {box.place(), box.in_buffer(b, offset), box.region()};
}

Copy api::buffer_to_image_copy(const Queue &q, cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,
                               const size_t *region) {
  auto &b = lookup<Buffer>(buffer, q.context());
  const Box box(lookup<Image>(image, q.context()), origin, region);
  return {box.in_buffer(b, offset), box.place(), box.region()};
}

Fill api::image_fill(const Queue &q, cl_mem image, const void *colour, const size_t *origin, const size_t *region) {
  auto &i = lookup<Image>(image, q.context());
  require(colour, CL_INVALID_VALUE, "the fill colour is null");
  const Box box(i, origin, region);
  return {box.place(), box.region(), i.format().texel_of(colour)};
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, void *pointer, cl_uint wait_count,
                          const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    auto &i = lookup<Image>(image, q.context());
    require_host_readable(i);
    const Box box(i, origin, region);
    submit(q, CL_COMMAND_READ_IMAGE, Copy{box.place(), box.on_host(pointer, row_pitch, slice_pitch), box.region()},
           wait_list(q, wait_count, waits), event, blocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                           const size_t *region, size_t row_pitch, size_t slice_pitch, const void *pointer,
                           cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    auto &i = lookup<Image>(image, q.context());
    require_host_writable(i);
    const Box box(i, origin, region);
    submit(q, CL_COMMAND_WRITE_IMAGE, Copy{box.on_host(pointer, row_pitch, slice_pitch), box.place(), box.region()},
           wait_list(q, wait_count, waits), event, blocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t *source_origin,
                          const size_t *destination_origin, const size_t *region, cl_uint wait_count,
                          const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    Copy copy = image_copy(q, source, destination, source_origin, destination_origin, region);
    submit(q, CL_COMMAND_COPY_IMAGE, std::move(copy), wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                                  const size_t *region, size_t offset, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    Copy copy = image_to_buffer_copy(q, image, buffer, origin, region, offset);
    submit(q, CL_COMMAND_COPY_IMAGE_TO_BUFFER, std::move(copy), wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t *origin, const size_t *region, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    Copy copy = buffer_to_image_copy(q, buffer, image, offset, origin, region);
    submit(q, CL_COMMAND_COPY_BUFFER_TO_IMAGE, std::move(copy), wait_list(q, wait_count, waits), event);
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *colour, const size_t *origin,
                          const size_t *region, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    Fill fill = image_fill(q, image, colour, origin, region);
    submit(q, CL_COMMAND_FILL_IMAGE, std::move(fill), wait_list(q, wait_count, waits), event);
  });
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                        cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    auto &q = lookup<Queue>(queue);
    auto &i = lookup<Image>(image, q.context());
    const Box box(i, origin, region);
    require(row_pitch, CL_INVALID_VALUE, "image_row_pitch is null");
    require(slice_pitch || !i.layout().has_slices(), CL_INVALID_VALUE, "image_slice_pitch is null");
    *row_pitch = i.layout().row_pitch;
    if (slice_pitch) *slice_pitch = i.layout().slice_pitch;
    return submit_map(q, CL_COMMAND_MAP_IMAGE, i, box.mapping(flags), wait_list(q, wait_count, waits), event, blocking);
  });
}
