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

} // namespace runnel::simd
