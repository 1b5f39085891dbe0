#pragma once

#include "simd/analysis/block_order.h"
#include "simd/layout.h"
#include "simd/options.h"
#include "simd/widen/calls.h"

#include <llvm/IR/IRBuilder.h>

namespace runnel::simd {

/// What is left to do once the function that holds the loops is complete.
struct Fixups {
  std::vector<llvm::AllocaInst *> variables; ///< For restore_ssa.
  std::vector<llvm::CallInst *> calls;       ///< Of scalar regions, to inline.
  VectorHelpers helpers;
};

/// Emits the loops that run a region for every work-item of the group. `arguments` has a value for each of the
/// region's parameters but those that depend on the work-item or on the layout. `edges` is Region::edges.
///
///     region(x, y)          for (y = 0; y < size_y; y += rows)
///                     =>      for (x = 0; x < size_x; x += lanes * columns)
///                               the region, widened for the tile at (x, y)
void emit_tile_loops(llvm::IRBuilder<> &builder, const BlockOrder &region, llvm::Function *edges, const Layout &layout,
                     const Options &options, llvm::ArrayRef<llvm::Value *> arguments, Fixups &fixups);

} // namespace runnel::simd
