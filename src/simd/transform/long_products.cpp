#include "simd/transform/long_products.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace runnel::simd {

static Value *high_product(IRBuilder<> &builder, Value *x, Value *y) {
  const auto high = [&](Value *value) { return builder.CreateLShr(value, 32); };
  const auto low = [&](Value *value) { return builder.CreateAnd(value, UINT32_MAX); };
  Value *x_high = high(x), *x_low = low(x), *y_high = high(y), *y_low = low(y);
  Value *carry = high(builder.CreateMul(x_low, y_low));
  Value *first = builder.CreateAdd(builder.CreateMul(x_high, y_low), carry), *rest = low(first);
  Value *second = builder.CreateAdd(builder.CreateMul(x_low, y_high), rest);
  Value *sum = builder.CreateMul(x_high, y_high);
  for (Value *part : {first, second}) sum = builder.CreateAdd(sum, high(part));
  return sum;
}

bool split_long_products(Function &function) {
  bool found = false;
  for (Instruction &product : make_early_inc_range(instructions(function))) {
    const auto is_long = [&](const Value *factor) {
      return computeKnownBits(factor, function.getDataLayout()).countMaxActiveBits() <= 64;
    };
    if (product.getOpcode() != Instruction::Mul || !product.getType()->isIntegerTy(128) ||
        !all_of(product.operands(), is_long))
      continue;
    IRBuilder<> builder(&product);
    Value *x = builder.CreateTrunc(product.getOperand(0), builder.getInt64Ty());
    Value *y = builder.CreateTrunc(product.getOperand(1), builder.getInt64Ty());
    Value *high = builder.CreateShl(builder.CreateZExt(high_product(builder, x, y), product.getType()), 64);
    product.replaceAllUsesWith(builder.CreateOr(high, builder.CreateZExt(builder.CreateMul(x, y), product.getType())));
    product.eraseFromParent();
    found = true;
  }
  return found;
}

} // namespace runnel::simd
