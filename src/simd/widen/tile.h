#pragma once

#include "simd/analysis/shape_analysis.h"
#include "simd/widen/wide_types.h"

namespace runnel::simd {

/// A vector of flags for each part. Empty when every lane is on.
using Mask = llvm::SmallVector<llvm::Value *, 4>;
using Values = llvm::SmallVector<llvm::Value *, 4>;

class VectorHelpers;

/// The vector code of one tile as it is written: what stands for each value of the item function, and which lanes are
/// on.
class Tile {
public:
  Tile(llvm::IRBuilder<> &builder, const ShapeAnalysis &shapes, VectorHelpers &helpers)
      : builder(builder), shapes(shapes), layout(shapes.layout()), target(shapes.options().target), helpers(helpers) {}

  llvm::IRBuilder<> &builder;
  const ShapeAnalysis &shapes;
  const Layout &layout;
  const Target &target;
  VectorHelpers &helpers;
  Mask mask;
  llvm::BasicBlock *edge = nullptr; ///< Where Primitive::Edge leads.

  /// The parts in which a value of this shape is computed. The others share or continue those.
  llvm::SmallVector<unsigned> distinct_parts(Shape shape) const;
  /// Takes lane 0's value if the shape is strided, and otherwise a wide one.
  void set(const llvm::Value &original, unsigned part, llvm::Value *value);
  void define(const llvm::Value &original, llvm::function_ref<llvm::Value *(unsigned part)> compute);

  /// Lane 0 of a strided value.
  llvm::Value *scalar(const llvm::Value *original, unsigned part = 0);
  llvm::Value *vector(const llvm::Value *original, unsigned part);
  llvm::Type *wide(llvm::Type *type) const { return wide_type(type, layout.lanes); }
  llvm::Value *splat(llvm::Value *value) const { return broadcast(builder, value, layout.lanes); }

  /// Null if all its lanes are on.
  llvm::Value *part_mask(unsigned part) const { return mask.empty() ? nullptr : mask[part]; }
  /// `value` in the part's lanes that are on, and `otherwise` in the rest.
  llvm::Value *where_on(unsigned part, llvm::Value *value, llvm::Value *otherwise) const;
  /// One flag: whether `flags` is true in each of the part's lanes that is on.
  llvm::Value *holds_where_on(unsigned part, llvm::Value *flags) const;
  llvm::Value *mask_bits(llvm::Value *flags) const;
  llvm::Value *any(llvm::Value *flags) const { return builder.CreateIsNotNull(mask_bits(flags)); }
  llvm::Value *all(llvm::Value *flags) const { return builder.CreateIsNull(mask_bits(builder.CreateNot(flags))); }

  /// The number of a lane that is on, or of any if none is. `on` is null if all are.
  llvm::Value *first_on(llvm::Value *on) const;
  llvm::Value *last_on(llvm::Value *on) const;

  llvm::BasicBlock *new_block(const llvm::Twine &name) const;
  llvm::AllocaInst *new_variable(llvm::Type *type) const;
  static constexpr unsigned spare_length = 128;
  /// Memory that lanes which are off can use in place of the access's own.
  llvm::Value *spare_address(const llvm::Instruction &access, llvm::Type *pointer);
  /// Branches on a condition that is expected to hold, and merges the results. A null condition is true.
  Values fast_or_slow(llvm::Value *condition, llvm::function_ref<Values()> fast, llvm::function_ref<Values()> slow);

private:
  llvm::Value *stored(const llvm::Value *original, Shape shape, unsigned part) const;
  llvm::Value *scratch();
  llvm::Value *zeros() const;

  llvm::DenseMap<const llvm::Value *, Values> values_;
  llvm::AllocaInst *scratch_ = nullptr;
};

} // namespace runnel::simd
