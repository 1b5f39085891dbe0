// Creating images, and asking about them.
#include "runtime/image.h"
#include "api/guard.h"
#include "api/info.h"
#include "api/memory_rules.h"

#include <algorithm>

namespace {

bool is_image_type(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

Size3 extent_of(const cl_image_desc &desc) {
  switch (desc.image_type) {
  case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {desc.image_width, desc.image_array_size, 1};
  case CL_MEM_OBJECT_IMAGE2D: return {desc.image_width, desc.image_height, 1};
  case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {desc.image_width, desc.image_height, desc.image_array_size};
  case CL_MEM_OBJECT_IMAGE3D: return {desc.image_width, desc.image_height, desc.image_depth};
  default: return {desc.image_width, 1, 1};
  }
}

Size3 max_extent(cl_mem_object_type type, const ImageLimits &limits) {
  const size_t side = type == CL_MEM_OBJECT_IMAGE3D          ? limits.max_3d_size
                      : type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? limits.max_buffer_size
                                                             : limits.max_2d_size;
  return extent_of({type, side, side, side, limits.max_array_size});
}

void require_extent_within_limits(const Context &context, const ImageLayout &layout) {
  const Size3 &extent = layout.extent;
  Size3 limit{};
  for (const Ref<Device> &device : context.devices()) {
    limit = max_extent(layout.type, device->info().images);
    if (std::ranges::equal(extent, limit, [](size_t size, size_t most) { return size > 0 && size <= most; })) return;
  }
  fail(CL_INVALID_IMAGE_SIZE, "an image of this type has from 1x1x1 to {}x{}x{} pixels, not {}x{}x{}", limit[0],
       limit[1], limit[2], extent[0], extent[1], extent[2]);
}

ImageLayout checked_layout(const Context &context, const ImageFormat &format, const cl_image_desc &desc,
                           bool has_contents, cl_int pitch_error) {
  ImageLayout layout{desc.image_type, format.texel_bytes(), extent_of(desc)};
  require_extent_within_limits(context, layout);
  const size_t slice_pitch = layout.has_slices() ? desc.image_slice_pitch : 0;
  require(has_contents || (!desc.image_row_pitch && !slice_pitch), pitch_error,
          "the pitches must be 0 without a host pointer");
  layout.set_pitches(desc.image_row_pitch, slice_pitch, pitch_error);
  require(layout.row_pitch % layout.texel_bytes == 0, pitch_error,
          "a row pitch of {} is no multiple of a pixel's {} bytes", layout.row_pitch, layout.texel_bytes);
  require(layout.slice_pitch % layout.row_pitch == 0, pitch_error,
          "a slice pitch of {} is no multiple of the row pitch, {}", layout.slice_pitch, layout.row_pitch);
  return layout;
}

void require_fit_in_buffer(const Context &context, const ImageLayout &layout, const Buffer &buffer) {
  require(layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER || layout.type == CL_MEM_OBJECT_IMAGE2D,
          CL_INVALID_IMAGE_DESCRIPTOR, "only a 1D image buffer or a 2D image can be made from a buffer");
  require(layout.bytes() <= buffer.size(), CL_INVALID_IMAGE_SIZE, "the image takes {} bytes, but its buffer has {}",
          layout.bytes(), buffer.size());
  if (layout.type != CL_MEM_OBJECT_IMAGE2D) return;
  for (const Ref<Device> &device : context.devices()) {
    const size_t pitch_unit = device->info().images.pitch_alignment * layout.texel_bytes;
    const size_t base_unit = device->info().images.base_alignment * layout.texel_bytes;
    require(layout.row_pitch % pitch_unit == 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the row pitch of an image in a buffer must be a multiple of {} bytes", pitch_unit);
    require(reinterpret_cast<uintptr_t>(buffer.data()) % base_unit == 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the buffer's host pointer must be aligned to {} bytes", base_unit);
  }
}

ImageLayout layout_of_view(const Image &parent, const ImageFormat &format, const cl_image_desc &desc) {
  const ImageLayout &layout = parent.layout();
  require(desc.image_type == CL_MEM_OBJECT_IMAGE2D && layout.type == CL_MEM_OBJECT_IMAGE2D, CL_INVALID_IMAGE_DESCRIPTOR,
          "an image made from another must be 2D, as must the other");
  require(extent_of(desc) == layout.extent && (!desc.image_row_pitch || desc.image_row_pitch == layout.row_pitch),
          CL_INVALID_IMAGE_DESCRIPTOR, "an image made from another must have its size and pitch");
  require(format.can_view(parent.format()), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the format is not compatible with that of the image that it would view");
  return layout;
}

ImageLayout layout_in_parent(const Context &context, const ImageFormat &format, const cl_image_desc &desc) {
  if (const auto *image = try_lookup<Image>(desc.mem_object)) return layout_of_view(*image, format, desc);
  const ImageLayout layout = checked_layout(context, format, desc, true, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  require_fit_in_buffer(context, layout, lookup<Buffer>(desc.mem_object));
  return layout;
}

/// The older entry points have another error code for a bad pitch.
cl_mem create_image(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                    const cl_image_format *image_format, const cl_image_desc *desc, void *host_ptr,
                    cl_int pitch_error = CL_INVALID_IMAGE_DESCRIPTOR) {
  auto &c = lookup<Context>(context);
  std::vector<cl_mem_properties> property_list = checked_properties(properties);
  require(image_format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is null");
  require(desc, CL_INVALID_IMAGE_DESCRIPTOR, "the image descriptor is null");
  require(is_image_type(desc->image_type), CL_INVALID_IMAGE_DESCRIPTOR, "{:#x} is not a type of image",
          desc->image_type);
  require(!desc->num_mip_levels && !desc->num_samples, CL_INVALID_IMAGE_DESCRIPTOR,
          "num_mip_levels and num_samples must be 0");
  const ImageFormat format(*image_format, desc->image_type);

  if (desc->mem_object || desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    auto *parent = try_lookup<Memory>(desc->mem_object);
    require(parent && &parent->context() == &c, CL_INVALID_IMAGE_DESCRIPTOR,
            "the descriptor's mem_object is not a memory object of this context");
    flags = inherited_flags(flags, *parent);
    require(!host_ptr, CL_INVALID_HOST_PTR, "an image made from another memory object takes no host pointer");
    return to_user(
        make_ref<Image>(*parent, flags, format, layout_in_parent(c, format, *desc), std::move(property_list)));
  }

  flags = checked_flags(flags, host_ptr);
  const ImageLayout layout = checked_layout(c, format, *desc, host_ptr != nullptr, pitch_error);
  require(layout.bytes() <= c.max_allocation(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image takes {} bytes, and the most for one object is {}", layout.bytes(), c.max_allocation());
  return to_user(make_ref<Image>(c, flags, format, layout, host_ptr, std::move(property_list)));
}

void answer(const Image &image, cl_image_info name, const InfoReply &reply) {
  const ImageLayout &layout = image.layout();
  const bool is_3d = layout.type == CL_MEM_OBJECT_IMAGE3D;
  const bool has_height = is_3d || layout.type == CL_MEM_OBJECT_IMAGE2D || layout.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  Memory *parent = image.parent();
  switch (name) {
  case CL_IMAGE_FORMAT: return reply.value<cl_image_format>(image.format().value());
  case CL_IMAGE_ELEMENT_SIZE: return reply.value<size_t>(layout.texel_bytes);
  case CL_IMAGE_ROW_PITCH: return reply.value<size_t>(layout.row_pitch);
  case CL_IMAGE_SLICE_PITCH: return reply.value<size_t>(layout.slice_pitch);
  case CL_IMAGE_WIDTH: return reply.value<size_t>(layout.extent[0]);
  case CL_IMAGE_HEIGHT: return reply.value<size_t>(has_height ? layout.extent[1] : 0);
  case CL_IMAGE_DEPTH: return reply.value<size_t>(is_3d ? layout.extent[2] : 0);
  case CL_IMAGE_ARRAY_SIZE: return reply.value<size_t>(layout.is_array() ? layout.extent[has_height ? 2 : 1] : 0);
  case CL_IMAGE_BUFFER:
    return reply.value<cl_mem>(parent && parent->type() == CL_MEM_OBJECT_BUFFER ? parent->handle() : nullptr);
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES: return reply.value<cl_uint>(0);
  default: unknown_query(name);
  }
}

} // namespace

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                   const cl_image_format *format, const cl_image_desc *desc, void *host_ptr,
                                   cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] { return create_image(context, properties, flags, format, desc, host_ptr); });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *desc,
                     void *host_ptr, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] { return create_image(context, nullptr, flags, format, desc, host_ptr); });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t row_pitch, void *host_ptr, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    const cl_image_desc desc{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
    return create_image(context, nullptr, flags, format, &desc, host_ptr, CL_INVALID_IMAGE_SIZE);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host_ptr,
                       cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    lookup<Context>(context);
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "this function needs a depth of at least 2, not {}", depth);
    const cl_image_desc desc{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
    return create_image(context, nullptr, flags, format, &desc, host_ptr, CL_INVALID_IMAGE_SIZE);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                                  cl_image_format *formats, cl_uint *count_ret) {
  return guard(__func__, [&] {
    lookup<Context>(context);
    constexpr cl_mem_flags about_host_ptr = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    checked_flags(flags & ~(about_host_ptr | CL_MEM_KERNEL_READ_AND_WRITE), nullptr);
    require(is_image_type(type), CL_INVALID_VALUE, "{:#x} is not a type of image", type);
    require(capacity || !formats, CL_INVALID_VALUE, "the list has room for no format");
    const std::vector<cl_image_format> supported = ImageFormat::supported(type);
    if (formats) std::copy_n(supported.begin(), std::min<size_t>(capacity, supported.size()), formats);
    if (count_ret) *count_ret = supported.size();
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t size, void *value, size_t *size_ret) {
  return guard(__func__, [&] { answer(lookup<Image>(image), name, InfoReply(size, value, size_ret)); });
}
