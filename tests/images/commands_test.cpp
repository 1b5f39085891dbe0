// Commands on random regions of every shape of image. The images use the host's bytes, so a stray write shows.
#include "reference.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

namespace runnel::test {
namespace {

constexpr Format format{{CL_RG, CL_UNSIGNED_INT16}};
constexpr size_t texel_bytes = 4;

Point operator+(const Point &a, const Point &b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

void copy_texels(HostImage &from, const Point &from_origin, HostImage &to, const Point &to_origin,
                 const Point &region) {
  for_each_point(region, [&](const Point &at) {
    std::memcpy(to.texel(to_origin + at), from.texel(from_origin + at), texel_bytes);
  });
}

class ImageCommands : public testing::TestWithParam<Shape> {
protected:
  /// Calls the test with several boxes inside the image, and compares the image with `expected` after each.
  template <class Body> void for_boxes(Body body) {
    for (int round = 0; round < 8; round++) {
      Point origin{}, region{};
      for (size_t axis = 0; axis < 3; axis++) {
        origin[axis] = random() % host.extent[axis];
        region[axis] = 1 + random() % (host.extent[axis] - origin[axis]);
      }
      body(origin, region);
      host.refresh(session, image);
      ASSERT_EQ(host.bytes, expected.bytes);
    }
  }

  Session session;
  std::mt19937 random{9};
  HostImage host{GetParam(), format, {11, 6, 4}, random};
  HostImage expected = host;
  Memory image = host.create(session, CL_MEM_USE_HOST_PTR);
};

TEST_P(ImageCommands, Read) {
  for_boxes([&](const Point &origin, const Point &region) {
    HostImage part(GetParam(), format, region, random);
    HostImage expected_part = part;
    copy_texels(host, origin, expected_part, {}, region);
    CHECK_CL(clEnqueueReadImage(session.queue, image, CL_TRUE, origin.data(), region.data(), part.row_pitch,
                                part.slice_pitch, part.bytes.data(), 0, nullptr, nullptr));
    EXPECT_EQ(part.bytes, expected_part.bytes);
  });
}

TEST_P(ImageCommands, Write) {
  for_boxes([&](const Point &origin, const Point &region) {
    HostImage part(GetParam(), format, region, random);
    copy_texels(part, {}, expected, origin, region);
    CHECK_CL(clEnqueueWriteImage(session.queue, image, CL_TRUE, origin.data(), region.data(), part.row_pitch,
                                 part.slice_pitch, part.bytes.data(), 0, nullptr, nullptr));
  });
}

TEST_P(ImageCommands, CopyFromAnotherShape) {
  HostImage source(shape_3d, format, {13, 9, 6}, random);
  const Memory source_image = source.create(session);
  const Point source_origin{1, 2, 1};
  for_boxes([&](const Point &origin, const Point &region) {
    copy_texels(source, source_origin, expected, origin, region);
    CHECK_CL(clEnqueueCopyImage(session.queue, source_image, image, source_origin.data(), origin.data(), region.data(),
                                0, nullptr, nullptr));
  });
}

TEST_P(ImageCommands, CopyToAndFromBuffers) {
  constexpr size_t offset = 12;
  for_boxes([&](const Point &origin, const Point &region) {
    const Bytes fresh = random_bytes(offset + region[0] * region[1] * region[2] * texel_bytes, random);
    Bytes old = fresh;
    size_t next = offset;
    for_each_point(region, [&](const Point &at) {
      std::swap_ranges(&old[next], &old[next] + texel_bytes, expected.texel(origin + at));
      next += texel_bytes;
    });
    const Memory saved = session.buffer(fresh);
    CHECK_CL(clEnqueueCopyImageToBuffer(session.queue, image, saved, origin.data(), region.data(), offset, 0, nullptr,
                                        nullptr));
    CHECK_CL(clEnqueueCopyBufferToImage(session.queue, session.buffer(fresh), image, offset, origin.data(),
                                        region.data(), 0, nullptr, nullptr));
    EXPECT_EQ(session.read<uint8_t>(saved), old);
  });
}

TEST_P(ImageCommands, Fill) {
  for_boxes([&](const Point &origin, const Point &region) {
    const cl_uint4 colour{{0x0201, static_cast<cl_uint>(region[0]), 5, 6}};
    const Bytes texel{1, 2, static_cast<uint8_t>(region[0]), 0};
    for_each_point(region, [&](const Point &at) { std::ranges::copy(texel, expected.texel(origin + at)); });
    CHECK_CL(clEnqueueFillImage(session.queue, image, &colour, origin.data(), region.data(), 0, nullptr, nullptr));
  });
}

TEST_P(ImageCommands, MapGivesTheHostsOwnBytes) {
  for_boxes([&](const Point &origin, const Point &region) {
    size_t row_pitch = 1, slice_pitch = 1;
    void *mapped = create(clEnqueueMapImage, session.queue, image, CL_TRUE, CL_MAP_READ, origin.data(), region.data(),
                          &row_pitch, &slice_pitch, 0, nullptr, nullptr);
    EXPECT_EQ(mapped, host.texel(origin));
    EXPECT_EQ(row_pitch, host.row_pitch);
    EXPECT_EQ(slice_pitch, host.slice_pitch);
    CHECK_CL(clEnqueueUnmapMemObject(session.queue, image, mapped, 0, nullptr, nullptr));
  });
}

TEST_P(ImageCommands, RefuseRegionsOutside) {
  const cl_uint4 colour{};
  const auto fill = [&](const Point &origin, const Point &region) {
    return clEnqueueFillImage(session.queue, image, &colour, origin.data(), region.data(), 0, nullptr, nullptr);
  };
  for (size_t axis = 0; axis < 3; axis++) {
    Point step{}, region = host.extent;
    step[axis] = 1;
    EXPECT_EQ(fill(step, region), CL_INVALID_VALUE);
    region[axis] = 0;
    EXPECT_EQ(fill({}, region), CL_INVALID_VALUE);
    region[axis] = SIZE_MAX;
    EXPECT_EQ(fill(step, region), CL_INVALID_VALUE);
  }
  session.finish();
  EXPECT_EQ(host.bytes, expected.bytes);
}

TEST_P(ImageCommands, RefuseWhatDoesNotFit) {
  const size_t *whole = host.extent.data();
  const Point start{};
  const Memory other = HostImage(GetParam(), {{CL_R, CL_FLOAT}}, host.extent, random).create(session);
  const auto copy_to = [&](cl_mem to) {
    return clEnqueueCopyImage(session.queue, image, to, start.data(), start.data(), whole, 0, nullptr, nullptr);
  };
  const auto read = [&](cl_mem from, size_t row_pitch) {
    return clEnqueueReadImage(session.queue, from, CL_TRUE, start.data(), whole, row_pitch, 0, expected.bytes.data(), 0,
                              nullptr, nullptr);
  };
  const Memory small = session.zeros<uint8_t>(8);
  EXPECT_EQ(copy_to(image), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy_to(other), CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(copy_to(small), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(read(image, texel_bytes), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, SIZE_MAX), CL_INVALID_VALUE);
  EXPECT_EQ(read(host.create(session, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS), 0), CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueCopyImageToBuffer(session.queue, image, small, start.data(), whole, 0, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

INSTANTIATE_TEST_SUITE_P(Shapes, ImageCommands, testing::ValuesIn(shapes),
                         [](const auto &shape) { return shape.param.name; });

} // namespace
} // namespace runnel::test
