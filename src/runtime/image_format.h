#pragma once

#include "runtime/command.h"

namespace runnel {

/// A supported image format. Every device has the same ones, because they share the built-in library.
class ImageFormat {
public:
  /// Throws CL_INVALID_IMAGE_FORMAT_DESCRIPTOR or CL_IMAGE_FORMAT_NOT_SUPPORTED.
  ImageFormat(const cl_image_format &format, cl_mem_object_type image_type);
  static std::vector<cl_image_format> supported(cl_mem_object_type image_type);

  const cl_image_format &value() const { return format_; }
  cl_channel_order order() const { return format_.image_channel_order; }
  cl_channel_type type() const { return format_.image_channel_data_type; }
  size_t texel_bytes() const { return texel_bytes_; }
  bool operator==(const ImageFormat &other) const { return order() == other.order() && type() == other.type(); }
  /// Whether an image of this format may share the texels of one of the other.
  bool can_view(const ImageFormat &other) const;

  /// As ImageDescriptor::format has it.
  uint64_t encoded() const;
  /// The texel for the fill colour of clEnqueueFillImage.
  Pattern texel_of(const void *colour) const;

  /// Where a channel's bits are in a texel.
  struct Channel {
    unsigned offset = 0;
    unsigned width = 0; ///< 0 if the format lacks it.
  };

private:
  uint32_t field_of(size_t channel, uint32_t component) const;

  cl_image_format format_;
  size_t texel_bytes_;
  std::array<Channel, 4> channels_; ///< Red, green, blue, alpha.
};

} // namespace runnel
