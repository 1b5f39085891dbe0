#pragma once

#include "simd/analysis/small_tables.h"
#include "simd/widen/tile.h"

namespace runnel::simd {

/// One part's values of a load from the table. It reads the whole table and nothing else, whatever the lanes' indices.
llvm::Value *look_up(Tile &tile, const llvm::Instruction &load, const SmallTable &table, unsigned part);

} // namespace runnel::simd
