#pragma once

#include "simd/analysis/access_groups.h"
#include "simd/analysis/listed_offsets.h"
#include "simd/widen/tile.h"

/// Lanes with listed offsets fall into runs of neighbours that are known when the tile is compiled. Each run is
/// accessed as if all lanes belonged to it, so nothing is tested, and no element moves between lanes.
///
///     p[{16, 17, 1920, 1921}]    =>    blend(vector at p + 16, vector at p + 1918)
namespace runnel::simd {

/// Primitive::Listed, in a tile whose ids are constants.
llvm::Value *listed_offsets_of_part(Tile &tile, const llvm::CallInst &call, unsigned part);

class KnownRuns {
public:
  /// Nothing if the group's offsets are not listed, or make too many runs.
  static std::optional<KnownRuns> of(Tile &tile, const AccessGroup &group, unsigned part);

  /// What a plain access would load from `bytes` after lane 0's address if all lanes made one run. A lane that repeats
  /// another's address has nothing there, and gets its share from with_repeats().
  llvm::Value *load(llvm::Type *type, int64_t bytes) const;
  llvm::Value *with_repeats(llvm::Value *field) const;
  void store(llvm::Value *vector, int64_t bytes) const;

private:
  KnownRuns(Tile &tile, const AccessGroup &group, const ListedAddress &address, unsigned part);

  /// A vector's elements, or its bytes where records cut through those.
  llvm::FixedVectorType *units_of(llvm::Type *type, int64_t bytes) const;
  /// For each unit, how far its run is from that imagined one. Nothing if it is not accessed.
  llvm::SmallVector<std::optional<int64_t>> shifts_of(const llvm::FixedVectorType *units, int64_t bytes) const;
  llvm::Value *address(int64_t bytes) const;
  llvm::Value *annotate(llvm::Instruction *access) const;

  Tile &tile_;
  llvm::IRBuilder<> &builder_;
  const AccessGroup &group_;
  llvm::Value *base_;
  int64_t size_, stride_;
  int64_t readable_from_, readable_to_;                  ///< The group's loads span these, in one object.
  llvm::SmallVector<std::optional<int64_t>, 16> shifts_; ///< By lane.
  llvm::SmallVector<unsigned, 16> sources_;              ///< The lane that loads for each.
};

} // namespace runnel::simd
