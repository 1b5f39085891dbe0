#include "devices/cuda/launch_shape.h"

#include "protocol/nvidia.h"
#include "runtime/image.h"

#include <bit>

namespace runnel::cuda {
namespace {

/// Rows of this many make a block of several dimensions compact, yet fill the cache's lines.
constexpr size_t row_threads = 64;

size_t largest_divisor(size_t number, size_t limit, size_t step) {
  for (size_t divisor = std::min(number, limit) / step * step; divisor > 0; divisor -= step)
    if (number % divisor == 0) return divisor;
  return 0;
}

Size3 block_of(const NDRange &range, size_t threads) {
  Size3 block{1, 1, 1};
  const auto grow = [&](size_t d, size_t limit) {
    while (block[d] < std::min(range.global[d], limit) && volume(block) < threads) block[d] *= 2;
  };
  grow(0, row_threads);
  for (const size_t d : {1, 2, 0}) grow(d, max_block[d]);
  return block;
}

} // namespace

bool fits_one_grid(const NDRange &range, const Size3 &block) {
  constexpr size_t largest_simple_size = size_t{1} << 30;
  for (size_t d = 0; d < 3; ++d)
    if (range.offset[d] || range.global[d] > std::min(largest_simple_size, max_grid[d] * block[d])) return false;
  return true;
}

Size3 choose_local_size(const NDRange &range) {
  const size_t widest = range.global[1] * range.global[2] > 1 ? row_threads : free_block_threads;
  Size3 local{largest_divisor(range.global[0], widest, warp_size), 1, 1};
  if (!local[0]) local[0] = largest_divisor(range.global[0], free_block_threads, 1);
  for (const size_t d : {1, 2})
    local[d] = largest_divisor(range.global[d], std::min(free_block_threads / volume(local), max_block[d]), 1);
  return local;
}

Size3 choose_free_block(const NDRange &range, size_t threads, size_t multiprocessors) {
  // With less than a warp for each multiprocessor, sharing one only makes work-items wait for each other's loads.
  if (const size_t each = volume(range.global) / multiprocessors; each < warp_size)
    return block_of(range, std::max<size_t>(std::bit_floor(each), 1));
  const size_t given = volume(range.local);
  if (given > warp_size && given <= free_block_threads && given % warp_size == 0) return range.local;
  // A small launch is spread over the multiprocessors.
  const Size3 block = block_of(
      range, std::clamp<size_t>(std::bit_floor(volume(range.global) / multiprocessors), 2 * warp_size, threads));
  return fits_one_grid(range, block) ? block : block_of(range, free_block_threads);
}

std::optional<Size3> choose_large_block(const NDRange &range, size_t threads) {
  const Size3 block = block_of(range, threads);
  return volume(block) == threads && fits_one_grid(range, block) ? std::optional(block) : std::nullopt;
}

std::optional<Size3> choose_thin_block(const NDRange &range, size_t waves, size_t multiprocessors) {
  const size_t each = volume(range.global) / multiprocessors;
  const Size3 block = block_of(range, std::bit_floor(std::max<size_t>(each / (waves * resident_blocks), 1)));
  return each >= 2 && volume(block) < warp_size && fits_one_grid(range, block) ? std::optional(block) : std::nullopt;
}

} // namespace runnel::cuda
