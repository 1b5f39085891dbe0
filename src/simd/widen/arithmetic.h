#pragma once

#include "simd/widen/tile.h"

namespace runnel::simd {

/// Computes lane 0 of an instruction whose shape is strided.
void widen_strided(Tile &tile, const llvm::Instruction &instruction);

/// Returns false, and emits nothing, unless the instruction is a pure one with a vector form.
bool widen_arithmetic(Tile &tile, const llvm::Instruction &instruction);

} // namespace runnel::simd
