#pragma once

#include "simd/analysis/access_groups.h"
#include "simd/widen/tile.h"

namespace runnel::simd {

void widen_accesses(Tile &tile, const AccessGroup &group);

/// A plain store to one address for the whole tile or for each part. The last lane that is on wins.
void widen_flat_store(Tile &tile, const llvm::StoreInst &store);

} // namespace runnel::simd
