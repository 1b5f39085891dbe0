#pragma once

#include "simd/analysis/block_order.h"
#include "simd/layout.h"
#include "simd/options.h"

namespace runnel::simd {

struct CostedLayout {
  Layout layout;
  double cost = 0;
};

/// The cheapest vector layout of at most `widest` work-items for a scalarised item function.
CostedLayout choose_layout(const BlockOrder &order, const Options &options, unsigned widest);

/// Whether the last tile of a row may reach beyond the group.
bool is_ragged(const Layout &layout, const Options &options);

/// Whether one work-item may wait in a loop for another, which lock step would never let finish.
bool may_wait_for_others(const BlockOrder &order);

} // namespace runnel::simd
