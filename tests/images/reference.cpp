#include "reference.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

namespace runnel::test {
namespace {

enum class Kind : uint8_t { Unorm, Snorm, Unsigned, Signed, Half, Float };

struct Type {
  Kind kind;
  std::vector<int> widths; ///< Of every channel, or of each one of a packed type from the lowest bits up.
  const char *packed_channels = nullptr;
};

const Type &type_of(const Format &format) {
  static const std::map<cl_channel_type, Type> types{{CL_UNORM_INT8, {Kind::Unorm, {8}}},
                                                     {CL_UNORM_INT16, {Kind::Unorm, {16}}},
                                                     {CL_SNORM_INT8, {Kind::Snorm, {8}}},
                                                     {CL_SNORM_INT16, {Kind::Snorm, {16}}},
                                                     {CL_UNSIGNED_INT8, {Kind::Unsigned, {8}}},
                                                     {CL_UNSIGNED_INT16, {Kind::Unsigned, {16}}},
                                                     {CL_UNSIGNED_INT32, {Kind::Unsigned, {32}}},
                                                     {CL_SIGNED_INT8, {Kind::Signed, {8}}},
                                                     {CL_SIGNED_INT16, {Kind::Signed, {16}}},
                                                     {CL_SIGNED_INT32, {Kind::Signed, {32}}},
                                                     {CL_HALF_FLOAT, {Kind::Half, {16}}},
                                                     {CL_FLOAT, {Kind::Float, {32}}},
                                                     {CL_UNORM_SHORT_565, {Kind::Unorm, {5, 6, 5}, "bgr"}},
                                                     {CL_UNORM_SHORT_555, {Kind::Unorm, {5, 5, 5}, "bgr"}},
                                                     {CL_UNORM_INT_101010, {Kind::Unorm, {10, 10, 10}, "bgr"}},
                                                     {CL_UNORM_INT_101010_2, {Kind::Unorm, {2, 10, 10, 10}, "abgr"}}};
  return types.at(format.image_channel_data_type);
}

struct Field {
  size_t component;
  int offset;
  int width;
  bool is_srgb;
};

std::vector<Field> fields_of(const Format &format) {
  static const std::map<cl_channel_order, const char *> orders{
      {CL_R, "r"},        {CL_A, "a"},         {CL_RG, "rg"},      {CL_RA, "ra"},   {CL_RGBA, "rgba"},
      {CL_BGRA, "bgra"},  {CL_ARGB, "argb"},   {CL_ABGR, "abgr"},  {CL_DEPTH, "r"}, {CL_sRGBA, "rgba"},
      {CL_sBGRA, "bgra"}, {CL_INTENSITY, "r"}, {CL_LUMINANCE, "r"}};
  const Type &type = type_of(format);
  const cl_channel_order order = format.image_channel_order;
  std::vector<Field> fields;
  int offset = 0;
  for (const char channel : std::string_view(type.packed_channels ? type.packed_channels : orders.at(order))) {
    const int width = type.widths[fields.size() % type.widths.size()];
    const bool is_srgb = (order == CL_sRGBA || order == CL_sBGRA) && channel != 'a';
    fields.push_back({std::string_view("rgba").find(channel), offset, width, is_srgb});
    offset += width;
  }
  return fields;
}

double value_of(Kind kind, const Field &field, uint32_t bits) {
  const double range = std::exp2(field.width);
  const double as_signed = bits < range / 2 ? bits : bits - range;
  switch (kind) {
  case Kind::Unsigned: return bits;
  case Kind::Signed: return as_signed;
  case Kind::Half: return cl_half_to_float(bits);
  case Kind::Float: return std::bit_cast<float>(bits);
  case Kind::Snorm: return std::max(-1.0, as_signed / (range / 2 - 1));
  default: break;
  }
  const double value = bits / (range - 1);
  if (!field.is_srgb) return value;
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

int64_t bits_of(Kind kind, const Field &field, double value) {
  const double range = std::exp2(field.width);
  if (kind == Kind::Half) return cl_half_from_double(value, CL_HALF_RTE);
  if (kind == Kind::Float) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (kind == Kind::Unsigned) return std::llrint(std::min(value, range - 1));
  if (kind == Kind::Signed) return std::llrint(std::clamp(value, -range / 2, range / 2 - 1));
  if (std::isnan(value)) return 0;
  if (kind == Kind::Snorm) return std::llrint(static_cast<float>(std::clamp(value, -1.0, 1.0) * (range / 2 - 1)));
  if (field.is_srgb) value = value < 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
  return std::llrint(static_cast<float>(std::clamp(value, 0.0, 1.0) * (range - 1)));
}

struct Tap {
  long index; ///< Outside the image for the border.
  double weight;
};

std::vector<Tap> taps_along(const Sampling &sampling, float s, long size) {
  if (sampling.addressing == CL_ADDRESS_REPEAT) s -= std::floor(s);
  if (sampling.addressing == CL_ADDRESS_MIRRORED_REPEAT) s = std::fabs(s - 2 * std::rint(s / 2));
  const bool is_linear = sampling.filter == CL_FILTER_LINEAR;
  const float scaled = sampling.normalized ? s * static_cast<float>(size) : s;
  const double u = is_linear ? scaled - 0.5 : scaled;
  const long first = std::lrint(std::floor(u));
  const double weight = is_linear ? u - std::floor(u) : 0;
  std::vector<Tap> taps{{first, 1 - weight}, {first + 1, weight}};
  for (Tap &tap : taps) {
    if (sampling.addressing == CL_ADDRESS_REPEAT) tap.index = (tap.index + size) % size;
    if (sampling.addressing != CL_ADDRESS_CLAMP) tap.index = std::clamp(tap.index, 0L, size - 1);
  }
  return taps;
}

} // namespace

Bytes random_bytes(size_t count, std::mt19937 &random) {
  Bytes bytes(count);
  std::ranges::generate(bytes, std::ref(random));
  return bytes;
}

size_t Format::texel_bytes() const {
  const Field last = fields_of(*this).back();
  return (last.offset + last.width + 7) / 8;
}

std::string Format::suffix() const {
  const Kind kind = type_of(*this).kind;
  return kind == Kind::Signed ? "i" : kind == Kind::Unsigned ? "ui" : "f";
}

std::string Format::name() const {
  return "order CL_R + " + std::to_string(image_channel_order - CL_R) + ", type CL_SNORM_INT8 + " +
         std::to_string(image_channel_data_type - CL_SNORM_INT8);
}

Colour Format::decode(const uint8_t *texel) const {
  Colour colour{0, 0, 0, 1};
  for (const Field &field : fields_of(*this)) {
    uint32_t bits = 0;
    for (int bit = field.offset + field.width; bit-- > field.offset;)
      bits = bits << 1 | (texel[bit / 8] >> bit % 8 & 1);
    colour[field.component] = value_of(type_of(*this).kind, field, bits);
  }
  if (image_channel_order == CL_LUMINANCE) return {colour[0], colour[0], colour[0], 1};
  if (image_channel_order == CL_INTENSITY) colour.fill(colour[0]);
  return colour;
}

Bytes Format::encode(const Colour &colour) const {
  Bytes texel(texel_bytes());
  for (const Field &field : fields_of(*this)) {
    const int64_t bits = bits_of(type_of(*this).kind, field, colour[field.component]);
    for (int bit = 0; bit < field.width; bit++)
      texel[(field.offset + bit) / 8] |= (bits >> bit & 1) << (field.offset + bit) % 8;
  }
  return texel;
}

HostImage::HostImage(const Shape &image_shape, const Format &image_format, const Point &size, std::mt19937 &random)
    : shape(image_shape), format(image_format), extent(size), row_pitch((size[0] + 3) * format.texel_bytes()) {
  std::fill(extent.begin() + static_cast<long>(shape.coordinates()), extent.end(), 1);
  if (shape.layered || shape.axes == 3) slice_pitch = row_pitch * (shape.axes == 1 ? 2 : extent[1] + 1);
  bytes = random_bytes(slice_pitch ? slice_pitch * extent[shape.coordinates() - 1] : row_pitch * extent[1], random);
}

size_t HostImage::offset_of(const Point &at) const {
  return at[0] * format.texel_bytes() + at[1] * (shape.axes == 1 ? slice_pitch : row_pitch) + at[2] * slice_pitch;
}

Colour HostImage::sample(const Sampling &sampling, const std::array<float, 4> &at) const {
  std::array<std::vector<Tap>, 3> taps;
  for (size_t axis = 0; axis < 3; axis++) {
    const long size = static_cast<long>(extent[axis]);
    taps[axis] = axis < shape.axes ? taps_along(sampling, at[axis], size)
                                   : std::vector<Tap>{{std::clamp(std::lrint(at[axis]), 0L, size - 1), 1}};
  }
  const Colour border = format.decode(Bytes(format.texel_bytes()).data());
  Colour sum{};
  for_each_point({taps[0].size(), taps[1].size(), taps[2].size()}, [&](const Point &corner) {
    Point point{};
    double weight = 1;
    for (size_t axis = 0; axis < 3; axis++) {
      point[axis] = taps[axis][corner[axis]].index;
      weight *= taps[axis][corner[axis]].weight;
    }
    const Colour tap = std::ranges::equal(point, extent, std::less()) ? colour(point) : border;
    for (size_t c = 0; c < 4; c++) sum[c] += weight * tap[c];
  });
  return sum;
}

void HostImage::refresh(const Session &session, cl_mem image) const {
  size_t row = 0, slice = 0;
  void *mapped = test::create(clEnqueueMapImage, session.queue, image, CL_TRUE, CL_MAP_READ, Point{}.data(),
                              extent.data(), &row, &slice, 0, nullptr, nullptr);
  CHECK_CL(clEnqueueUnmapMemObject(session.queue, image, mapped, 0, nullptr, nullptr));
}

Memory HostImage::create(const Session &session, cl_mem_flags flags) {
  const cl_image_desc desc{shape.type, extent[0],  extent[1], extent[2], extent[shape.coordinates() - 1],
                           row_pitch,  slice_pitch};
  return Memory(test::create(clCreateImage, session.context, flags, &format, &desc, bytes.data()));
}

} // namespace runnel::test
