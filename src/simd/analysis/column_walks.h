#pragma once

#include "simd/analysis/block_order.h"
#include "simd/options.h"

namespace runnel::simd {

/// For groups that lie along x or y: whether most accesses of buffers are close together across the groups, and not
/// within one.
///
///     p[local_id * pitch + group_id]    is
///     p[group_id * pitch + local_id]    is not
bool walks_columns(const BlockOrder &order, const Options &options, unsigned dimension);

/// Whether a loop reads a part of a buffer that differs along `dimension` and is the same across it, as the second
/// factor of a matrix product does. Groups that are narrow and tall then keep it in the cache.
bool rows_share_reads(const BlockOrder &order, const Options &options, unsigned dimension);

/// Whether each work-item reads a stretch of its own in an innermost loop that may be long. Scalar code may then fill
/// the lanes with the trips, which its cost does not show.
bool has_long_stretch(llvm::Function &item, const Options &options);

} // namespace runnel::simd
