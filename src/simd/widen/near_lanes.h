#pragma once

#include "simd/analysis/access_groups.h"
#include "simd/widen/lane_addresses.h"

/// Indices that come of real data are often near each other: those of a smooth warp, of a banded matrix, or of the
/// survivors that a scan has numbered. A test for that costs a fraction of a gather or a scatter.
namespace runnel::simd {

/// The lanes must also lie in one object, as only the low halves of their addresses are compared.
bool suits_near_lanes(const ShapeAnalysis &shapes, const AccessGroup &group);

///     x[list[i]]    =>    the cache lines of the first lane and of the last, permuted
class TwoLines {
public:
  /// Each lane reads elements of `size` bytes at these distances from its address, which rise.
  TwoLines(Tile &tile, const LaneAddresses &addresses, llvm::ArrayRef<int64_t> offsets, unsigned size, unsigned part);

  /// One flag: whether some lanes are on, and all their elements lie in those lines.
  llvm::Value *hold_all() const { return hold_all_; }
  /// For each offset, words whose low bytes are the elements.
  Values load(const llvm::Instruction &access) const;

private:
  Tile &tile_;
  llvm::IRBuilder<> &builder_;
  std::array<llvm::Value *, 2> lines_{};
  Values places_; ///< For each offset, in bytes from the start of the two lines side by side.
  llvm::Value *hold_all_ = nullptr;
};

///     if (keep) out[rank[i]] = v;    =>    the values of the lanes that are on, closed up, in one store
class PackedRun {
public:
  PackedRun(Tile &tile, const LaneAddresses &addresses, unsigned size, unsigned part);

  /// One flag: whether the lanes that are on have consecutive places.
  llvm::Value *holds_all() const { return holds_all_; }
  void store(llvm::Value *elements, const llvm::Instruction &access) const;

private:
  llvm::Value *close_up(llvm::Value *words) const;

  llvm::IRBuilder<> &builder_;
  llvm::Value *on_, *filled_ = nullptr, *start_, *holds_all_;
};

} // namespace runnel::simd
