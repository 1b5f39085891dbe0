#pragma once

#include <llvm/IR/IRBuilder.h>

/// A varying scalar is a vector with a lane for each work-item. A varying vector is the work-items' vectors end to end.
/// A varying array or struct is an aggregate of such vectors.
namespace runnel::simd {

/// 1 for a scalar.
unsigned element_count(const llvm::Type *type);
llvm::Type *wide_type(llvm::Type *type, unsigned lanes);
llvm::Value *broadcast(llvm::IRBuilder<> &builder, llvm::Value *value, unsigned lanes);
llvm::Value *extract_lane(llvm::IRBuilder<> &builder, llvm::Value *wide, llvm::Type *type, llvm::Value *lane);
llvm::Value *insert_lane(llvm::IRBuilder<> &builder, llvm::Value *wide, llvm::Value *value, llvm::Value *lane);
/// A wide value from the value of each lane.
llvm::Value *join_lanes(llvm::IRBuilder<> &builder, llvm::ArrayRef<llvm::Value *> lanes);
/// Repeats each flag of a mask for all the elements that its work-item has in a value of the wide type.
llvm::Value *spread_mask(llvm::IRBuilder<> &builder, llvm::Value *mask, const llvm::Type *wide);
/// `condition` is one flag or a mask.
llvm::Value *blend(llvm::IRBuilder<> &builder, llvm::Value *condition, llvm::Value *chosen, llvm::Value *other);
/// <0, step, 2 step, ...>
llvm::Constant *lane_steps(llvm::Type *integer, unsigned lanes, int64_t step);

} // namespace runnel::simd
