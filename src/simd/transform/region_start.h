#pragma once

#include "simd/analysis/block_order.h"

#include <llvm/IR/IRBuilder.h>

/// What a region can compute before it has done anything, and so test in order to choose its code.
namespace runnel::simd {

/// The values that need nothing but the region's parameters and the uniform state.
llvm::DenseSet<const llvm::Value *> known_at_start(const BlockOrder &order);

/// Computes one of them again, where what was known of it in its own place may not hold.
llvm::Value *copy_at(llvm::IRBuilder<> &builder, llvm::Value *value,
                     llvm::DenseMap<const llvm::Value *, llvm::Value *> &copies);

} // namespace runnel::simd
