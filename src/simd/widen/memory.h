#pragma once

#include "simd/analysis/access_groups.h"
#include "simd/widen/tile.h"

namespace runnel::simd {

/// Emits a group's accesses in the way that its kind names. Lanes that are off touch nothing of the program's.
///
///     a[id]                     =>    one vector
///     a[min(id, n)]             =>    if (the lanes are neighbours) one vector; else a gather
///     a[id / w * p + id % w]    =>    if (they are) one vector; else if (they form two runs) two; else a gather
///     a[2 * id], a[2 * id + 1]  =>    two vectors, and shuffles
///     a[k].x, a[k].y            =>    a short vector for each lane, transposed
///     a[k]                      =>    a gather
void widen_accesses(Tile &tile, const AccessGroup &group);

/// A plain store to one address for the whole tile or for each part. The last lane that is on wins.
void widen_flat_store(Tile &tile, const llvm::StoreInst &store);

} // namespace runnel::simd
