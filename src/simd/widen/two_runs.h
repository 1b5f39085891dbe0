#pragma once

#include "simd/widen/lane_addresses.h"

/// A flat index that is split into row and column leaves a row in many vectors, as when a group copies a tile with its
/// halo. The lanes before that place are still neighbours, and so are those after it.
///
///     a[i / 18 * pitch + i % 18]    =>    two vectors under masks, and no gather
namespace runnel::simd {

/// Whether the access's lanes are likely to form two runs when they do not form one, and masks are cheap.
bool may_form_two_runs(const Tile &tile, const llvm::Instruction &access);

class TwoRuns {
public:
  TwoRuns(Tile &tile, const LaneAddresses &addresses, int64_t stride, unsigned part);

  /// One flag: whether every lane that is on belongs to one of them.
  llvm::Value *hold_all() const { return hold_all_; }
  /// What a contiguous access of this type would load from `bytes` after the addresses.
  llvm::Value *load(llvm::Type *type, int64_t bytes) const;
  void store(llvm::Value *value) const;

private:
  /// A flag for each element of the type.
  std::pair<llvm::Value *, llvm::Value *> masks_for(const llvm::Type *type) const;

  llvm::IRBuilder<> &builder_;
  llvm::Value *on_;
  LaneAddresses::Run first_, last_;
  llvm::Value *hold_all_;
};

} // namespace runnel::simd
