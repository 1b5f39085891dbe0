#pragma once

#include "simd/analysis/small_tables.h"
#include "simd/widen/tile.h"

namespace runnel::simd {

/// One part's values of a load from the table. It reads the whole table and nothing else, whatever the lanes' indices.
///
///     constant int table[16];    =>    int8 low = table[0..7], high = table[8..15];
///     v = table[k];                    v = permute(low, high, k);
llvm::Value *look_up(Tile &tile, const llvm::Instruction &load, const SmallTable &table, unsigned part);

/// One flag: whether the lanes that are on read within the table. Null if that needs no test.
llvm::Value *is_within(Tile &tile, const llvm::Instruction &load, const SmallTable &table, unsigned part);

} // namespace runnel::simd
