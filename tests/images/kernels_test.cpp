// The image built-ins, against the reference on the host.
#include "reference.h"

#include <CL/cl_half.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace runnel::test {
namespace {

using Words = std::array<uint32_t, 4>;
using Floats = std::array<float, 4>;

constexpr Format rgba8{{CL_RGBA, CL_UNORM_INT8}};
constexpr Format rgba_uint{{CL_RGBA, CL_UNSIGNED_INT32}};

Colour colour_of(const Format &format, const Words &words) {
  const std::string suffix = format.suffix();
  Colour colour{};
  for (size_t c = 0; c < 4; c++) {
    colour[c] = words[c];
    if (suffix == "i") colour[c] = static_cast<int32_t>(words[c]);
    if (suffix == "f") colour[c] = std::bit_cast<float>(words[c]);
  }
  return colour;
}

testing::AssertionResult near(const Colour &actual, const Colour &expected, double relative, double absolute = 0) {
  for (size_t c = 0; c < 4; c++) {
    const bool same = actual[c] == expected[c] || (std::isnan(actual[c]) && std::isnan(expected[c]));
    if (!same && !(std::fabs(actual[c] - expected[c]) <= relative * std::fabs(expected[c]) + absolute))
      return testing::AssertionFailure() << testing::PrintToString(actual) << " for "
                                         << testing::PrintToString(expected);
  }
  return testing::AssertionSuccess();
}

Bytes contents(const Session &session, cl_mem image, const HostImage &like) {
  Bytes bytes(like.extent[0] * like.extent[1] * like.extent[2] * like.format.texel_bytes());
  CHECK_CL(clEnqueueReadImage(session.queue, image, CL_TRUE, Point{}.data(), like.extent.data(), 0, 0, bytes.data(), 0,
                              nullptr, nullptr));
  return bytes;
}

/// Includes values that saturate, and the ends of each range.
std::vector<Words> colours_to_write(const Format &format, size_t count, std::mt19937 &random) {
  const float specials[] = {0, 1, -1, 0.5f, INFINITY, -INFINITY, 1e-6f, 70000};
  const bool keeps_nan = format.image_channel_data_type == CL_FLOAT || format.image_channel_data_type == CL_HALF_FLOAT;
  const auto real = [&] {
    if (!keeps_nan && random() % 32 == 0) return NAN;
    return random() % 4 ? std::uniform_real_distribution(-1.2f, 1.2f)(random) : specials[random() % 8];
  };
  const auto integer = [&] {
    const auto bits = static_cast<int32_t>(random());
    return static_cast<uint32_t>(bits >> random() % 32);
  };
  std::vector<Words> colours(count);
  for (Words &colour : colours)
    for (uint32_t &word : colour) word = format.suffix() == "f" ? std::bit_cast<uint32_t>(real()) : integer();
  return colours;
}

/// `chosen` hides the formats from the compiler, by picking between images at run time.
constexpr const char *conversion_source = R"(
#define CONVERT(S, T) \
  void convert_##S(read_only image2d_t in, write_only image2d_t out, global T *read, global const T *written) { \
    int2 at = (int2)(get_global_id(0), get_global_id(1)); \
    read[get_global_linear_id()] = read_image##S(in, at); \
    write_image##S(out, at, written[get_global_linear_id()]); \
  } \
  kernel void known_##S(read_only image2d_t in, write_only image2d_t out, global T *read, global const T *written) { \
    convert_##S(in, out, read, written); \
  } \
  kernel void chosen_##S(read_only image2d_t in, write_only image2d_t out, global T *read, global const T *written, \
                         read_only image2d_t other_in, write_only image2d_t other_out, global const int *other) { \
    if (other[get_global_id(0)]) convert_##S(other_in, other_out, read, written); \
    else convert_##S(in, out, read, written); \
  }
CONVERT(f, float4) CONVERT(i, int4) CONVERT(ui, uint4)
)";

std::vector<Format> colour_formats(const Session &session) {
  cl_uint count = 0;
  CHECK_CL(clGetSupportedImageFormats(session.context, 0, CL_MEM_OBJECT_IMAGE3D, 0, nullptr, &count));
  std::vector<cl_image_format> listed(count);
  CHECK_CL(clGetSupportedImageFormats(session.context, 0, CL_MEM_OBJECT_IMAGE3D, count, listed.data(), nullptr));
  std::vector<Format> formats(count);
  std::ranges::transform(listed, formats.begin(), [](const cl_image_format &format) { return Format{format}; });
  return formats;
}

Bytes encoded(const Format &format, const std::vector<Words> &colours) {
  Bytes bytes;
  for (const Words &colour : colours)
    for (const uint8_t byte : format.encode(colour_of(format, colour))) bytes.push_back(byte);
  return bytes;
}

/// A kernel that meets many formats stops being compiled for each, so a fresh program takes another path.
void check_every_format(bool build_for_each) {
  const Session session;
  Program program;
  std::mt19937 random(1);
  const std::vector<Format> formats = colour_formats(session);
  ASSERT_EQ(formats.size(), 90u);
  for (const Format &format : formats) {
    SCOPED_TRACE(format.name());
    if (build_for_each || !program.get()) program = session.build(conversion_source, "-cl-std=CL3.0");
    constexpr size_t width = 37, height = 5;
    HostImage host(shape_2d, format, {width, height, 1}, random);
    const Memory in = host.create(session), out = host.create(session);
    const std::vector<Words> written = colours_to_write(format, width * height, random);
    const Memory read = session.zeros<Words>(written.size());
    const Kernel kernel(create(clCreateKernel, program, ("known_" + format.suffix()).c_str()));
    session.run(kernel, {{width, height}}, in, out, read, session.buffer(written));

    const std::vector<Words> results = session.read<Words>(read);
    const double tolerance = format.suffix() == "f" ? 0x1.8p-23 : 0;
    for (size_t i = 0; i < results.size(); i++)
      ASSERT_TRUE(near(colour_of(format, results[i]), host.colour({i % width, i / width, 0}), tolerance));
    ASSERT_EQ(contents(session, out, host), encoded(format, written));
  }
}

TEST(ImageFormats, AreReadAndWrittenByTheirOwnCode) { check_every_format(true); }
TEST(ImageFormats, AreReadAndWrittenByGeneralCode) { check_every_format(false); }

TEST(ImageFormats, AreFilled) {
  const Session session;
  std::mt19937 random(2);
  for (const Format &format : colour_formats(session)) {
    HostImage host(shape_2d, format, {40, 1, 1}, random);
    const Memory image = host.create(session);
    const std::vector<Words> colours = colours_to_write(format, host.extent[0], random);
    for (size_t x = 0; x < colours.size(); x++)
      CHECK_CL(clEnqueueFillImage(session.queue, image, colours[x].data(), Point{x, 0, 0}.data(), Point{1, 1, 1}.data(),
                                  0, nullptr, nullptr));
    ASSERT_EQ(contents(session, image, host), encoded(format, colours)) << format.name();
  }
}

TEST(ImageFormats, MayDifferBetweenNeighbouringWorkItems) {
  const Session session;
  const Kernel kernel = session.kernel(conversion_source, "chosen_f", "-cl-std=CL3.0");
  std::mt19937 random(3);
  constexpr size_t width = 35;
  std::array hosts{HostImage(shape_2d, rgba8, {width, 1, 1}, random),
                   HostImage(shape_2d, {{CL_RG, CL_SNORM_INT16}}, {width, 1, 1}, random)};
  std::vector<int> choice(width);
  for (int &other : choice) other = static_cast<int>(random() % 2);
  const Memory read = session.zeros<Words>(width);
  session.run(kernel, {{width}}, hosts[0].create(session), hosts[0].create(session), read, session.zeros<Words>(width),
              hosts[1].create(session), hosts[1].create(session), session.buffer(choice));
  const std::vector<Words> results = session.read<Words>(read);
  for (size_t x = 0; x < width; x++)
    EXPECT_TRUE(near(colour_of(rgba8, results[x]), hosts[choice[x]].colour({x, 0, 0}), 0x1.8p-23));
}

std::string options_for(const Shape &shape) {
  const char *swizzles[] = {"x", "xy", "xyzw"};
  return std::string("-cl-std=CL3.0 -DIMAGE=") + shape.name + " -DAT=" + swizzles[shape.coordinates() - 1];
}

std::vector<Sampling> all_samplings() {
  std::vector<Sampling> samplings;
  for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
    for (cl_addressing_mode mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++) {
      samplings.push_back({CL_TRUE, mode, filter});
      if (mode < CL_ADDRESS_REPEAT) samplings.push_back({CL_FALSE, mode, filter});
    }
  }
  return samplings;
}

/// Inside and outside the image, and often on a texel's edge or centre.
std::vector<Floats> points_to_sample(const HostImage &image, const Sampling &sampling, std::mt19937 &random) {
  std::vector<Floats> points(203);
  for (Floats &point : points) {
    for (size_t axis = 0; axis < 3; axis++) {
      const auto size = static_cast<float>(image.extent[axis]);
      float u = size * std::uniform_real_distribution(-1.5f, 2.5f)(random);
      if (random() % 4 == 0) u = std::round(2 * u) / 2;
      point[axis] = sampling.normalized && axis < image.shape.axes ? u / size : u;
    }
  }
  return points;
}

void check_sampling(const Session &session, cl_kernel kernel, HostImage &host, const Sampling &sampling,
                    std::mt19937 &random) {
  SCOPED_TRACE(testing::Message() << host.shape.name << ", " << host.format.name() << ", sampler " << std::hex
                                  << sampling.normalized << ' ' << sampling.addressing << ' ' << sampling.filter);
  const Sampler sampler(
      create(clCreateSampler, session.context, sampling.normalized, sampling.addressing, sampling.filter));
  const std::vector<Floats> points = points_to_sample(host, sampling, random);
  const Memory out = session.zeros<Words>(points.size());
  session.run(kernel, {{points.size()}}, host.create(session), sampler, session.buffer(points), out);
  const std::vector<Words> results = session.read<Words>(out);
  for (size_t i = 0; i < points.size(); i++)
    ASSERT_TRUE(near(colour_of(host.format, results[i]), host.sample(sampling, points[i]), 0, 1e-5))
        << "at " << testing::PrintToString(points[i]);
}

constexpr const char *sampling_source = R"(
kernel void real(read_only IMAGE image, sampler_t sampler, global const float4 *at, global float4 *out) {
  out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].AT);
}
kernel void integer(read_only IMAGE image, sampler_t sampler, global const float4 *at, global int4 *out) {
  out[get_global_id(0)] = read_imagei(image, sampler, convert_int4_rtn(at[get_global_id(0)]).AT);
})";

TEST(ImageSampling, FollowsEverySamplerOnEveryShape) {
  const Session session;
  const Format formats[] = {rgba8,
                            {{CL_R, CL_UNORM_INT16}},
                            {{CL_sRGBA, CL_UNORM_INT8}},
                            {{CL_RGBA, CL_SNORM_INT16}},
                            {{CL_RGB, CL_UNORM_SHORT_565}}};
  std::mt19937 random(4);
  for (const Shape &shape : shapes) {
    const Kernel kernel = session.kernel(sampling_source, "real", options_for(shape));
    for (const Sampling &sampling : all_samplings()) {
      HostImage host(shape, formats[random() % 5], {1 + random() % 9, 1 + random() % 6, 1 + random() % 4}, random);
      check_sampling(session, kernel, host, sampling, random);
    }
  }
}

TEST(ImageSampling, TakesIntegerCoordinates) {
  const Session session;
  const Kernel kernel = session.kernel(sampling_source, "integer", options_for(shape_3d));
  std::mt19937 random(5);
  HostImage host(shape_3d, {{CL_RG, CL_SIGNED_INT16}}, {9, 4, 3}, random);
  for (const cl_addressing_mode mode : {CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE})
    check_sampling(session, kernel, host, {CL_FALSE, mode, CL_FILTER_NEAREST}, random);
}

TEST(ImageSampling, SurvivesAnyCoordinate) {
  const Session session;
  const Kernel kernel = session.kernel(sampling_source, "real", options_for(shape_2d));
  std::mt19937 random(6);
  HostImage host(shape_2d, rgba8, {4, 4, 1}, random);
  std::ranges::fill(host.bytes, 255);
  const std::vector<Floats> points{{NAN, NAN}, {INFINITY, -INFINITY}, {3e9f, -3e9f}, {1e38f, 1}};
  const Memory out = session.zeros<Words>(points.size());
  for (const cl_addressing_mode mode : {CL_ADDRESS_NONE, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
    const Sampler sampler(create(clCreateSampler, session.context, CL_TRUE, mode, CL_FILTER_LINEAR));
    session.run(kernel, {{points.size()}}, host.create(session), sampler, session.buffer(points), out);
    for (const Words &result : session.read<Words>(out))
      EXPECT_TRUE(near(colour_of(rgba8, result), {1, 1, 1, 1}, 1e-6));
  }
}

TEST(ImageWrites, ReachEveryTexelAndNothingOutside) {
  const Session session;
  std::mt19937 random(7);
  for (const Shape &shape : shapes) {
    const Kernel kernel = session.kernel(R"(
      kernel void update(read_write IMAGE image, int4 margin) {
        int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0) - margin;
        write_imageui(image, at.AT, ~read_imageui(image, at.AT));
      })",
                                         "update", options_for(shape));
    HostImage host(shape, rgba_uint, {21, 4, 3}, random);
    HostImage expected = host;
    for_each_point(host.extent, [&](const Point &at) {
      for (size_t byte = 0; byte < sizeof(Words); byte++) expected.texel(at)[byte] ^= 0xff;
    });
    cl_int4 margin{};
    std::fill_n(margin.s, shape.axes, 2);
    Range range;
    for (size_t axis = 0; axis < 3; axis++) range.global.push_back(host.extent[axis] + size_t{2} * margin.s[axis]);
    const Memory image = host.create(session, CL_MEM_USE_HOST_PTR);
    session.run(kernel, range, image, margin);
    host.refresh(session, image);
    EXPECT_EQ(host.bytes, expected.bytes) << shape.name;
  }
}

TEST(ImageKernels, UseDepthImagesBufferImagesAndHalves) {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void run(read_only image2d_depth_t depth, read_only image1d_buffer_t in, write_only image1d_buffer_t out) {
      int x = get_global_id(0);
      const sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
      write_imageh(out, x, read_imageh(in, x) + (half)read_imagef(depth, sampler, (float2)(x, 0.5f)));
    })",
                                       "run", "-cl-std=CL3.0");
  const auto image_in = [&](const Memory &buffer, cl_mem_object_type type, cl_image_format format) {
    cl_image_desc desc{type, 3, 1};
    desc.buffer = buffer;
    return Memory(create(clCreateImage, session.context, 0, &format, &desc, nullptr));
  };
  const Memory out = session.zeros<cl_half>(3);
  session.run(kernel, {{3}}, image_in(session.buffer<float>({2, 4, 8}), CL_MEM_OBJECT_IMAGE2D, {CL_DEPTH, CL_FLOAT}),
              image_in(session.buffer<float>({10, 20, 30}), CL_MEM_OBJECT_IMAGE1D_BUFFER, {CL_R, CL_FLOAT}),
              image_in(out, CL_MEM_OBJECT_IMAGE1D_BUFFER, {CL_R, CL_HALF_FLOAT}));
  std::vector<float> sums;
  for (const cl_half sum : session.read<cl_half>(out)) sums.push_back(cl_half_to_float(sum));
  EXPECT_EQ(sums, (std::vector<float>{11, 23, 36}));
}

TEST(ImageKernels, AnswerQueries) {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void ask(read_only image1d_array_t rows, write_only image2d_array_t planes, read_only image3d_t box,
                    global int16 *out) {
      *out = (int16)(get_image_width(rows), get_image_array_size(rows), get_image_dim(planes), get_image_height(planes),
                     get_image_array_size(planes), get_image_dim(box), get_image_height(box), get_image_depth(box),
                     get_image_channel_order(box), get_image_channel_data_type(box),
                     get_image_channel_order(rows), get_image_channel_data_type(rows));
    })",
                                       "ask");
  std::mt19937 random(8);
  const Memory out = session.zeros<int>(16);
  session.run(kernel, {{1}},
              HostImage(shapes[1], {{CL_RGBA, CL_UNORM_INT_101010_2}}, {2, 3, 1}, random).create(session),
              HostImage(shapes[3], rgba8, {4, 5, 6}, random).create(session),
              HostImage(shape_3d, {{CL_ABGR, CL_SNORM_INT8}}, {7, 8, 9}, random).create(session), out);
  EXPECT_EQ(session.read<int>(out),
            (std::vector{2, 3, 4, 5, 5, 6, 7, 8, 9, 0, 8, 9, CL_ABGR, CL_SNORM_INT8, CL_RGBA, CL_UNORM_INT_101010_2}));
}

TEST(ImageKernels, ReachTexelsPastAnIntsRange) {
  const Session session;
  constexpr size_t side = 2048, depth = 520;
  if (info<cl_ulong>(clGetDeviceInfo, session.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) < side * side * depth)
    GTEST_SKIP() << "the device has too little memory";
  const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
  const Memory image(create(clCreateImage3D, session.context, 0, &format, side, side, depth, 0, 0, nullptr));
  const Kernel kernel = session.kernel(R"(
    kernel void mark(write_only image3d_t image) {
      write_imageui(image, (int4)(get_global_id(0), 2047, 519, 0), 7 + (uint)get_global_id(0));
    })",
                                       "mark", "-cl-std=CL3.0");
  session.run(kernel, {{3}}, image);
  Bytes last(3);
  CHECK_CL(clEnqueueReadImage(session.queue, image, CL_TRUE, Point{0, side - 1, depth - 1}.data(),
                              Point{3, 1, 1}.data(), 0, 0, last.data(), 0, nullptr, nullptr));
  EXPECT_EQ(last, (Bytes{7, 8, 9}));
}

} // namespace
} // namespace runnel::test
