#pragma once

#include "simd/analysis/access_groups.h"
#include "simd/widen/tile.h"

namespace runnel::simd {

/// One part's accesses for a group of the kind that has Pieces.
class PieceAccess {
public:
  PieceAccess(Tile &tile, const AccessGroup &group, unsigned part);

  llvm::Value *start() const { return address_of(0); }
  /// From there to the end of the last piece.
  int64_t bytes() const;

  /// A vector for each member. It reads for all lanes, on or off.
  Values load(llvm::Type *element) const;
  /// `mask` is null if all lanes are on.
  void store(const Values &fields, llvm::Value *mask) const;

private:
  llvm::Value *address_of(size_t piece) const;

  llvm::IRBuilder<> &builder_;
  const llvm::Instruction &anchor_;
  const Pieces &pieces_;
  unsigned lanes_;
  int64_t size_;
  llvm::Value *first_; ///< The first lane's address, whether or not it is on.
};

} // namespace runnel::simd
