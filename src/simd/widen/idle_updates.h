#pragma once

#include "simd/widen/tile.h"

namespace runnel::simd {

/// Most minima and maxima change nothing. One gather finds those that may, and only they run lane by lane. Returns
/// false if it is no such update.
///
///     old = atomic_max(&p[i], x);    =>    old = p[i]; for (lane in bits(x > old)) old[lane] = atomic_max(...);
bool widen_idle_update(Tile &tile, const llvm::AtomicRMWInst &update);

} // namespace runnel::simd
