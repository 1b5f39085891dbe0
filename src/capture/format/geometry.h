// Sizes of images and regions. Whatever would overflow throws.
#pragma once

#include "capture/format/records.h"

namespace runnel::capture {

uint64_t checked_sum(uint64_t a, uint64_t b);
uint64_t checked_product(uint64_t a, uint64_t b);
uint64_t volume(const Triple &extent);
/// 0 where the driver chooses.
uint64_t group_size(const Range &range);

/// 0 for a format that OpenCL 3.0 does not have.
uint64_t pixel_size(const ImageShape &image);
/// Of one channel, or of the whole pixel in a packed format.
uint64_t channel_size(const ImageShape &image);

inline bool is_image(const Memory &memory) { return memory.kind == Memory::Kind::Image; }
inline Region linear_region(Id memory, uint64_t offset, uint64_t size) {
  return {memory, {offset, 0, 0}, {size, 1, 1}};
}
/// Of a region that is not in an image.
inline bool is_linear(const Region &region) { return region.row_pitch == 0; }
Region whole(const Memory &memory);
/// The size of a region's data, whose rows follow each other with no space between.
uint64_t packed_size(const Memory &memory, const Region &region);

} // namespace runnel::capture
