#pragma once

#include "simd/analysis/block_order.h"

namespace runnel::simd {

/// C computes on bytes as `int`s, but sums and differences of pixels seldom need more than 16 bits. In those, a
/// register holds twice the lanes, and multiplies faster. Returns whether the function has changed.
///
///     ((int)a + 2 * (int)b + (int)c) / 4    =>    (int)(((short)a + 2 * (short)b + (short)c) / 4)
bool shorten_arithmetic(const BlockOrder &order);

} // namespace runnel::simd
