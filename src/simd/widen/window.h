#pragma once

#include "simd/widen/lane_addresses.h"

/// Where a picture is scaled, or its colours have half its resolution, the lanes read from a stretch that two registers
/// hold.
///
///     p[x / 2]    =>    the bytes from lane 0's to the last lane's, permuted
namespace runnel::simd {

class Window {
public:
  /// Each lane reads `length` bytes, from `start` after its address.
  Window(Tile &tile, const LaneAddresses &addresses, int64_t start, unsigned length, unsigned part);

  /// One flag: whether all lanes are on, and lie between the first and the last, which are near enough.
  llvm::Value *holds_all() const { return holds_all_; }
  /// Those bytes, as words.
  Values load(const llvm::Instruction &access) const;

private:
  Tile &tile_;
  llvm::IRBuilder<> &builder_;
  const LaneAddresses &addresses_;
  int64_t start_;
  unsigned length_;
  LaneAddresses::Distances distances_;
  llvm::Value *holds_all_;
};

} // namespace runnel::simd
