#pragma once

#include "common/harness.h"

#include <array>
#include <cstdint>
#include <random>

/// Images on the host, written from the specification's formulas and sharing nothing with the driver.
namespace runnel::test {

using Bytes = std::vector<uint8_t>;
using Colour = std::array<double, 4>;
using Point = std::array<size_t, 3>;

Bytes random_bytes(size_t count, std::mt19937 &random);

struct Format : cl_image_format {
  size_t texel_bytes() const;
  /// Of the read_image and write_image functions that suit it: "f", "i" or "ui".
  std::string suffix() const;
  std::string name() const;
  Colour decode(const uint8_t *texel) const;
  Bytes encode(const Colour &colour) const;
};

struct Shape {
  cl_mem_object_type type;
  const char *name; ///< In OpenCL C.
  size_t axes;
  bool layered;

  size_t coordinates() const { return axes + layered; }
};

inline constexpr Shape shape_2d{CL_MEM_OBJECT_IMAGE2D, "image2d_t", 2, false};
inline constexpr Shape shape_3d{CL_MEM_OBJECT_IMAGE3D, "image3d_t", 3, false};
inline constexpr Shape shapes[] = {{CL_MEM_OBJECT_IMAGE1D, "image1d_t", 1, false},
                                   {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", 1, true},
                                   shape_2d,
                                   {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", 2, true},
                                   shape_3d};

struct Sampling {
  cl_bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

/// Its rows and slices are padded, so that a wrong pitch shows.
struct HostImage {
  /// Of random bytes. Sizes along axes that the shape lacks become 1.
  HostImage(const Shape &image_shape, const Format &image_format, const Point &size, std::mt19937 &random);

  size_t offset_of(const Point &at) const;
  uint8_t *texel(const Point &at) { return &bytes[offset_of(at)]; }
  Colour colour(const Point &at) const { return format.decode(&bytes[offset_of(at)]); }
  Colour sample(const Sampling &sampling, const std::array<float, 4> &at) const;
  /// `flags` say whether the image uses or copies the bytes.
  /// Maps an image that was created over these bytes, which brings them up to date on any device.
  void refresh(const Session &session, cl_mem image) const;
  Memory create(const Session &session, cl_mem_flags flags = CL_MEM_COPY_HOST_PTR);

  Shape shape;
  Format format;
  Point extent;
  size_t row_pitch;
  size_t slice_pitch = 0;
  Bytes bytes;
};

template <class Function> void for_each_point(const Point &extent, Function function) {
  for (size_t z = 0; z < extent[2]; z++)
    for (size_t y = 0; y < extent[1]; y++)
      for (size_t x = 0; x < extent[0]; x++) function(Point{x, y, z});
}

} // namespace runnel::test
