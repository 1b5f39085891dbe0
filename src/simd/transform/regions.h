#pragma once

#include "simd/layout.h"
#include "simd/options.h"
#include "simd/transform/barriers.h"
#include "simd/transform/private_space.h"

namespace runnel::simd {

/// An item function without barriers, which runs from the kernel's start or from one barrier to the next.
struct Region {
  llvm::Function *function = nullptr;
  std::vector<unsigned> successors; ///< In the order in which they should run.
  std::vector<unsigned> written;    ///< The fields of the state that it may set.
  llvm::Function *edges = nullptr;  ///< Null, or what runs the tiles at edges (scalar_edges.h, full_tiles.h).

  /// What runs in its place in most groups (group_interior.h).
  struct Interior {
    llvm::Function *function = nullptr;
    llvm::Function *test = nullptr; ///< Has the same parameters, and returns whether the group is among those.
    Layout layout;

    void erase() const { function->eraseFromParent(), test->eraseFromParent(); }
  };
  std::optional<Interior> interior;
};

struct Regions {
  std::vector<Region> regions;
  /// What Param::StateIn and Param::StateOut point to. Field i, for each region, is an i8 that says that work-items
  /// have arrived at it. The other fields are the uniform values that cross barriers.
  llvm::StructType *state = nullptr;
  /// Whether work-items may wait at several regions at once. Each region then skips those that are not its own.
  bool may_diverge = false;
};

/// Cuts an item function in canonical form at its barriers (continuation-based synchronisation), and erases it. Each
/// region then runs for the whole group before the next. A value that crosses a barrier is stored: once if it is
/// uniform, and otherwise for each work-item, with a hint of how it differs along x.
///
///     x = in[id]; n = *count;          region 0: saved_x[id] = in[id]; state.n = *count;
///     barrier();                 =>
///     out[id] = x * n;                 region 1: out[id] = saved_x[id] * state.n;
Regions cut_at_barriers(llvm::Function &item, Barriers barriers, const Options &options, PrivateSpace &space);

} // namespace runnel::simd
