#pragma once

#include "simd/analysis/block_order.h"
#include "simd/options.h"

#include <llvm/IR/Instructions.h>

/// Most tiles lie far from a picture's edges, where clamping, reflecting or wrapping an index changes nothing. One test
/// for the whole tile then takes the place of one at each access, and the addresses are computed in scalars.
///
///     l = max(x - 1, 0);                       l = max(x - 1, 0);
///     v = a[l] + a[l + n] + a[l - n];    =>    if (!all(l == first(l) + lane)) goto general;
///                                              v = whole vectors from a + first(l), ...
namespace runnel::simd {

/// The values of a region at which addresses cease to be certain of their stride, and that its start could compute.
llvm::SmallVector<llvm::Instruction *> indices_with_edges(const BlockOrder &order, const Options &options);

/// Makes those exactly strided, and gives some tests their outcomes. Their region then starts with a test that sends
/// all other tiles to `general`.
void require_interior(llvm::ArrayRef<llvm::Instruction *> indices,
                      llvm::ArrayRef<std::pair<llvm::ICmpInst *, bool>> outcomes, llvm::BasicBlock &general);
/// Whether the address comes of such a value.
bool rests_on_interior(const llvm::Value &address);

} // namespace runnel::simd
