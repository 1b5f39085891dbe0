#include "capture/format/geometry.h"

#include "capture/format/codec.h"

namespace runnel::capture {
namespace {

uint64_t channel_count(cl_channel_order order) {
  switch (order) {
  case CL_R:
  case CL_A:
  case CL_DEPTH:
  case CL_INTENSITY:
  case CL_LUMINANCE: return 1;
  case CL_RG:
  case CL_RA: return 2;
  case CL_RGBA:
  case CL_BGRA:
  case CL_ARGB:
  case CL_ABGR:
  case CL_sRGBA:
  case CL_sBGRA: return 4;
  default: return 0;
  }
}

bool is_packed(cl_channel_type type) {
  return type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010 ||
         type == CL_UNORM_INT_101010_2;
}

} // namespace

uint64_t checked_sum(uint64_t a, uint64_t b) {
  uint64_t sum = 0;
  require(!__builtin_add_overflow(a, b, &sum), bad_input, "a size is too large for 64 bits");
  return sum;
}

uint64_t checked_product(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  require(!__builtin_mul_overflow(a, b, &product), bad_input, "a size is too large for 64 bits");
  return product;
}

uint64_t volume(const Triple &extent) { return checked_product(checked_product(extent[0], extent[1]), extent[2]); }

uint64_t group_size(const Range &range) {
  return volume({range.local[0], range.dimensions > 1 ? range.local[1] : 1, range.dimensions > 2 ? range.local[2] : 1});
}

uint64_t channel_size(const ImageShape &image) {
  switch (image.channel_type) {
  case CL_SNORM_INT8:
  case CL_UNORM_INT8:
  case CL_SIGNED_INT8:
  case CL_UNSIGNED_INT8: return 1;
  case CL_SNORM_INT16:
  case CL_UNORM_INT16:
  case CL_SIGNED_INT16:
  case CL_UNSIGNED_INT16:
  case CL_HALF_FLOAT:
  case CL_UNORM_SHORT_565:
  case CL_UNORM_SHORT_555: return 2;
  case CL_SIGNED_INT32:
  case CL_UNSIGNED_INT32:
  case CL_FLOAT:
  case CL_UNORM_INT_101010:
  case CL_UNORM_INT_101010_2: return 4;
  default: return 0;
  }
}

uint64_t pixel_size(const ImageShape &image) {
  return channel_size(image) * (is_packed(image.channel_type) ? 1 : channel_count(image.channel_order));
}

Region whole(const Memory &memory) {
  return is_image(memory) ? Region{memory.id, {}, memory.image.extent} : linear_region(memory.id, 0, memory.size);
}

uint64_t packed_size(const Memory &memory, const Region &region) {
  return checked_product(volume(region.extent), is_image(memory) ? pixel_size(memory.image) : 1);
}

} // namespace runnel::capture
