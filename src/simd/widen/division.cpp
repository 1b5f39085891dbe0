#include "simd/widen/division.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::simd {

Value *floating_quotient(Tile &tile, Value *dividend, Value *divisor, bool is_signed) {
  IRBuilder<> &builder = tile.builder;
  Type *real = dividend->getType()->getScalarSizeInBits() <= 16 ? builder.getFloatTy() : builder.getDoubleTy();
  const auto to_real = [&](Value *value) {
    return builder.CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP, value,
                              value->getType()->getWithNewType(real));
  };
  Value *quotient = to_real(dividend);
  if (divisor->getType()->isVectorTy()) {
    quotient = builder.CreateFDiv(quotient, to_real(divisor));
  } else {
    // Moving the dividend half a step from zero leaves room for the reciprocal's rounding.
    Value *half = ConstantFP::get(quotient->getType(), 0.5);
    quotient = builder.CreateFAdd(quotient, is_signed ? builder.CreateCopySign(half, quotient) : half);
    quotient = builder.CreateFMul(quotient, tile.splat(builder.CreateFDiv(ConstantFP::get(real, 1), to_real(divisor))));
  }
  return builder.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, quotient, dividend->getType());
}

/// For 64 bits. Each estimate is a little too low: the first leaves a quotient of 16 bits, and the second one of 1.
static Value *divide_in_two_steps(IRBuilder<> &builder, Instruction::BinaryOps opcode, Value *dividend,
                                  Value *divisor) {
  Type *type = dividend->getType(), *reals = type->getWithNewType(builder.getDoubleTy());
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const auto magnitude = [&](Value *value) {
    return is_signed ? builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse()) : value;
  };
  dividend = builder.CreateFreeze(dividend);
  divisor = builder.CreateFreeze(divisor);
  Value *by = builder.CreateBinaryIntrinsic(Intrinsic::umax, magnitude(divisor), ConstantInt::get(type, 1));
  Value *reciprocal = builder.CreateFDiv(ConstantFP::get(reals, 1 - 0x1p-50), builder.CreateUIToFP(by, reals));
  Value *quotient = Constant::getNullValue(type), *rest = magnitude(dividend);
  for (int step = 0; step < 2; ++step) {
    Value *estimate = builder.CreateFPToUI(builder.CreateFMul(builder.CreateUIToFP(rest, reals), reciprocal), type);
    quotient = builder.CreateAdd(quotient, estimate);
    rest = builder.CreateSub(rest, builder.CreateMul(estimate, by));
  }
  const bool wants_quotient = opcode == Instruction::UDiv || opcode == Instruction::SDiv;
  Value *result = wants_quotient
                      ? builder.CreateAdd(quotient, builder.CreateZExt(builder.CreateICmpUGE(rest, by), type))
                      : builder.CreateBinaryIntrinsic(Intrinsic::umin, rest, builder.CreateSub(rest, by));
  if (!is_signed) return result;
  Value *is_negative = builder.CreateIsNeg(wants_quotient ? builder.CreateXor(dividend, divisor) : dividend);
  return builder.CreateSelect(is_negative, builder.CreateNeg(result), result);
}

static Value *quotient_or_remainder(IRBuilder<> &builder, Instruction::BinaryOps opcode, Value *dividend,
                                    Value *divisor, Value *quotient) {
  const bool wants_quotient = opcode == Instruction::UDiv || opcode == Instruction::SDiv;
  return wants_quotient ? quotient : builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

/// Of the kernel's own vectors, end to end.
static Value *divide_packed(Tile &tile, const BinaryOperator &operation, unsigned part, Value *dividend,
                            Value *divisor) {
  IRBuilder<> &builder = tile.builder;
  const Instruction::BinaryOps opcode = operation.getOpcode();
  const unsigned bits = operation.getType()->getScalarSizeInBits();
  if (bits == 64 && tile.target.converts_longs && !PatternMatch::match(divisor, PatternMatch::m_Power2()))
    return divide_in_two_steps(builder, opcode, dividend, divisor);
  // One that is constant only in this tile may be zero in the lanes that are off.
  if (isa<Constant>(operation.getOperand(1))) return builder.CreateBinOp(opcode, dividend, divisor);
  if (bits > 32)
    return builder.CreateBinOp(opcode, dividend, tile.where_on(part, divisor, ConstantInt::get(divisor->getType(), 1)));
  Value *quotient =
      floating_quotient(tile, dividend, divisor, opcode == Instruction::SDiv || opcode == Instruction::SRem);
  return quotient_or_remainder(builder, opcode, dividend, divisor, quotient);
}

Value *vector_division(Tile &tile, const BinaryOperator &operation, unsigned part) {
  IRBuilder<> &builder = tile.builder;
  const Instruction::BinaryOps opcode = operation.getOpcode();
  const Value *right = operation.getOperand(1);
  Value *dividend = tile.vector(operation.getOperand(0), part), *divisor = tile.vector(right, part);
  if (operation.getType()->isVectorTy()) return divide_packed(tile, operation, part, dividend, divisor);
  const unsigned bits = operation.getType()->getIntegerBitWidth();
  const auto *constant = dyn_cast<ConstantInt>(right);
  if (constant && !constant->isMinusOne() && (bits != 64 || constant->getValue().isPowerOf2()))
    return builder.CreateBinOp(opcode, dividend, divisor);

  const auto exactly = [&]() -> Values {
    if (bits == 64 && tile.target.converts_longs) return {divide_in_two_steps(builder, opcode, dividend, divisor)};
    Value *safe = constant ? divisor : tile.where_on(part, divisor, ConstantInt::get(divisor->getType(), 1));
    return {builder.CreateBinOp(opcode, dividend, safe)};
  };
  const auto through_reals = [&](Type *type, bool is_signed) -> Value * {
    Value *left = builder.CreateTrunc(dividend, tile.wide(type));
    Value *wide_right = builder.CreateTrunc(divisor, tile.wide(type));
    Value *by = tile.shapes.shape(right).is_flat() ? builder.CreateTrunc(tile.scalar(right, part), type) : wide_right;
    Value *quotient =
        constant && bits == 64 ? builder.CreateUDiv(left, wide_right) : floating_quotient(tile, left, by, is_signed);
    return quotient_or_remainder(builder, opcode, left, wide_right, quotient);
  };
  if (bits <= 32) return through_reals(operation.getType(), opcode == Instruction::SDiv || opcode == Instruction::SRem);
  if (constant && !constant->getValue().isIntN(31)) return exactly()[0];

  // Ids and sizes are 64 bits wide, and nearly always small.
  Value *fits = builder.CreateICmpULT(builder.CreateFreeze(builder.CreateOr(dividend, divisor)),
                                      ConstantInt::get(dividend->getType(), uint64_t{1} << 31));
  return tile.fast_or_slow(
      constant ? tile.all(fits) : tile.holds_where_on(part, fits),
      [&]() -> Values { return {builder.CreateZExt(through_reals(builder.getInt32Ty(), true), dividend->getType())}; },
      exactly)[0];
}

} // namespace runnel::simd
