#pragma once

#include "protocol/gpu_code.h"
#include "runtime/command.h"

/// How a launch's range becomes CUDA's grids and blocks, and what code may assume of it.
namespace runnel::cuda {

inline constexpr Size3 max_block{1024, 1024, 64};
inline constexpr Size3 max_grid{0x7fffffff, 0xffff, 0xffff};
/// The largest block of the device's own choosing. It leaves each thread all the registers that it can use.
inline constexpr size_t free_block_threads = 256;
/// That a multiprocessor holds at once, however small they are.
inline constexpr size_t resident_blocks = 32;

/// Equal groups, for a kernel that can tell.
Size3 choose_local_size(const NDRange &range);
/// For a kernel that cannot: the application's shape if that suits the hardware, and else one of at most `threads`.
Size3 choose_free_block(const NDRange &range, size_t threads, size_t multiprocessors);
/// Of this many threads, if the range has room for them and then needs only one grid.
std::optional<Size3> choose_large_block(const NDRange &range, size_t threads);
/// Such that the blocks fill the card `waves` times, or up to twice that. Nothing if one would fill a warp, or if
/// choose_free_block() gives each work-item a block already.
std::optional<Size3> choose_thin_block(const NDRange &range, size_t waves, size_t multiprocessors);

/// Whether the range has no offset, and needs only one grid of such blocks.
bool fits_one_grid(const NDRange &range, const Size3 &block);

} // namespace runnel::cuda
