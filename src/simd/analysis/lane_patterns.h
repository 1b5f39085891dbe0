#pragma once

#include "simd/analysis/shape_analysis.h"

#include <llvm/Support/KnownBits.h>

#include <unordered_map>

/// Kernels split their ids into fields with shifts and masks. The result has no stride, but as a part starts at a
/// multiple of its lanes, the distances between them are the same constants in every part.
///
///     id / 4 * 100 + id % 4    =>    base + {0, 1, 2, 3, 100, 101, 102, 103}
namespace runnel::simd {

/// Each lane's integer or address is a base that the part shares plus its offset, in wrapping arithmetic. For lanes
/// that are off it is what they would compute if no flag promised anything, and a disjoint `or` added.
struct LanePattern {
  llvm::KnownBits base; ///< Low bits that are known to be ones have moved to the offsets.
  llvm::SmallVector<int64_t, 16> offsets;

  bool is_constant() const { return base.isZero(); }
};

class LanePatterns {
public:
  explicit LanePatterns(const ShapeAnalysis &shapes) : shapes_(shapes) {}

  /// Null where it has none. It holds for the parts in which some lane is on.
  const LanePattern *of(const llvm::Value *value);

private:
  std::optional<LanePattern> of_id(const llvm::Argument &id) const;
  std::optional<LanePattern> of_counter(const llvm::PHINode &phi);
  std::optional<LanePattern> of_address(const llvm::GetElementPtrInst &address);
  std::optional<LanePattern> of_instruction(const llvm::Instruction &instruction);
  std::optional<LanePattern> find(const llvm::Value &value);

  const ShapeAnalysis &shapes_;
  std::unordered_map<const llvm::Value *, std::optional<LanePattern>> known_;
  unsigned depth_ = 0;
};

} // namespace runnel::simd
