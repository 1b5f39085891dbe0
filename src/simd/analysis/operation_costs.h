#pragma once

#include "simd/analysis/access_groups.h"

namespace runnel::simd {

/// Whether it usually becomes no machine instruction.
bool is_free(const llvm::Instruction &instruction);

/// Whether it is in global memory, and orders no other access.
bool is_relaxed(const llvm::AtomicRMWInst &update);
/// Whether it is such an atomic, and often changes nothing: a minimum, a maximum, an and or an or.
bool is_often_idle(const llvm::Instruction &instruction);
/// Whether its lanes look first (widen/idle_updates.h).
bool is_screened_by_gather(const llvm::Instruction &instruction, const ShapeAnalysis &shapes);

/// Rough cycles for single operations in one layout.
class OperationCosts {
public:
  explicit OperationCosts(const ShapeAnalysis &shapes)
      : shapes_(shapes), target_(shapes.options().target), costs_(target_.costs), layout_(shapes.layout()) {}

  bool is_scalar() const { return layout_.is_scalar(); }
  bool is_wide(const llvm::Value *value) const { return !is_scalar() && !shapes_.shape(value).is_strided(); }
  /// That one part's values of the type fill.
  double registers(llvm::Type *type) const;

  /// For one copy that stays as it was written.
  double narrow_cost(const llvm::Instruction &instruction) const;
  /// For one part.
  double wide_cost(const llvm::Instruction &instruction) const;
  /// For the whole tile.
  double group_cost(const AccessGroup &group) const;
  double latency(const llvm::Instruction &instruction) const;

protected:
  const ShapeAnalysis &shapes_;
  const Target &target_;
  const Costs &costs_;
  const Layout &layout_;

private:
  double gather_cost(const llvm::Instruction &access, bool masked) const;
};

} // namespace runnel::simd
