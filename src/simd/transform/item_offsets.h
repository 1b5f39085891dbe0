#pragma once

#include "simd/analysis/shape_analysis.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

/// In a group of known size, most indices are a value that the group shares plus a constant for each work-item. That
/// stays so through a clamp, a wrap or a test of the edges, on a condition that the group's extremes decide.
///
///     c = left + id % 18       left + {0, 1, ... 17, 0, 1, ...}
///     max(c, 0)                the same, if max(left + 17, 0) - max(left, 0) == 17
///     c < width                left < width, if that equals left + 17 < width
namespace runnel::simd {

/// An integer or an address, in wrapping arithmetic.
struct ItemOffsets {
  llvm::Value *shared = nullptr; ///< Null for 0.
  std::vector<int64_t> offsets;  ///< By local linear id. They hold for the work-items that may come to its block.
  /// Flags that must all be true. The region's start could compute them.
  llvm::SmallSetVector<llvm::Value *, 4> conditions;
  bool is_known_at_start = true; ///< The same is true of `shared`.
};

/// The work-items that may come to a block.
struct Visitors {
  llvm::BitVector items;
  bool come_together = true; ///< If any does, all do.
};

/// Puts the instructions for shared values and conditions beside those that they stand for, and changes no use.
class ItemOffsetAnalysis {
public:
  explicit ItemOffsetAnalysis(const ShapeAnalysis &group);

  /// Null where it has no such form.
  const ItemOffsets *of(llvm::Value *value);
  const Visitors &visitors(const llvm::BasicBlock *block) const { return visitors_.at(block); }
  /// The least and the greatest offset among a block's visitors.
  std::pair<int64_t, int64_t> extremes(const ItemOffsets &value, const llvm::BasicBlock *block) const;
  /// Emits the shared value plus an offset.
  static llvm::Value *at(llvm::IRBuilder<> &builder, const ItemOffsets &value, llvm::Type *type, int64_t offset);

private:
  friend class OffsetRules;

  Visitors find_visitors(const llvm::BasicBlock &block);
  void narrow(Visitors &visitors, llvm::Value *condition, bool outcome);

  const ShapeAnalysis &group_;
  const size_t items_;
  const llvm::DenseSet<const llvm::Value *> known_at_start_;
  std::unordered_map<const llvm::Value *, ItemOffsets> values_;
  llvm::DenseMap<const llvm::BasicBlock *, Visitors> visitors_;
};

} // namespace runnel::simd
