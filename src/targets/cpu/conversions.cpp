#include "targets/cpu/conversions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <cfloat>
#include <cmath>

using namespace llvm;
using namespace PatternMatch;

namespace runnel::cpu {
namespace {

/// Rounding may take a value a little beyond it, but never across zero.
struct Interval {
  double low = -HUGE_VAL, high = HUGE_VAL;
  bool may_be_nan = true;

  /// So far from overflow that no sum or product gives an infinity or a NaN, even in half precision.
  bool is_modest() const { return !may_be_nan && low >= -0x1p15 && high <= 0x1p15; }
};

Interval interval_of(const Value *value, unsigned depth = 0);

/// `x > 0 ? x : 0` and its kin.
Interval of_choice(const SelectInst &choice, unsigned depth) {
  const auto arm = [&](const Value *chosen, bool holds) {
    Interval result = interval_of(chosen, depth);
    CmpPredicate compare;
    const APFloat *limit = nullptr;
    if (!match(choice.getCondition(), m_FCmp(compare, m_Specific(chosen), m_APFloat(limit))) || limit->isNaN())
      return result;
    const CmpInst::Predicate predicate = holds ? CmpInst::Predicate(compare) : CmpInst::getInversePredicate(compare);
    if (!(predicate & CmpInst::FCMP_UNO)) result.may_be_nan = false;
    if (!(predicate & CmpInst::FCMP_OLT)) result.low = std::max(result.low, limit->convertToDouble());
    if (!(predicate & CmpInst::FCMP_OGT)) result.high = std::min(result.high, limit->convertToDouble());
    return result;
  };
  const Interval a = arm(choice.getTrueValue(), true), b = arm(choice.getFalseValue(), false);
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

Interval sum(Interval a, Interval b) {
  // The slack covers rounding before a cancellation.
  return a.is_modest() && b.is_modest() ? Interval{a.low < 0 || b.low < 0 ? -0x1p16 : 0, a.high + b.high, false}
                                        : Interval{};
}

Interval product(Interval a, Interval b) {
  if (!a.is_modest() || !b.is_modest()) return {};
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high, false};
}

Interval of_call(const IntrinsicInst &call, unsigned depth) {
  const auto of = [&](unsigned operand) { return interval_of(call.getArgOperand(operand), depth); };
  switch (call.getIntrinsicID()) {
  case Intrinsic::floor:
  case Intrinsic::ceil:
  case Intrinsic::trunc:
  case Intrinsic::rint: {
    const Interval x = of(0);
    return {std::floor(x.low), std::ceil(x.high), x.may_be_nan};
  }
  case Intrinsic::fma: return sum(product(of(0), of(1)), of(2));
  case Intrinsic::minnum:
  case Intrinsic::maxnum: {
    const Interval x = of(0), limit = of(1);
    if (limit.may_be_nan) return {};
    if (call.getIntrinsicID() == Intrinsic::maxnum) return {limit.low, std::max(x.high, limit.high), false};
    return {std::min(x.low, limit.low), limit.high, false};
  }
  default: return {};
  }
}

Interval interval_of(const Value *value, unsigned depth) {
  constexpr unsigned deepest = 6;
  if (const APFloat *known = nullptr; match(value, m_APFloat(known)) && !known->isNaN())
    return {known->convertToDouble(), known->convertToDouble(), false};
  const auto *instruction = dyn_cast<Instruction>(value);
  // Halves overflow where floats do not.
  if (!instruction || ++depth > deepest || value->getType()->getScalarType()->isHalfTy()) return {};
  const auto of = [&](unsigned operand) { return interval_of(instruction->getOperand(operand), depth); };
  if (const auto *choice = dyn_cast<SelectInst>(value)) return of_choice(*choice, depth);
  if (const auto *call = dyn_cast<IntrinsicInst>(value)) return of_call(*call, depth);
  if (isa<FreezeInst>(value)) return of(0);
  if (isa<SIToFPInst, UIToFPInst>(value)) {
    const double count = std::ldexp(1, static_cast<int>(instruction->getOperand(0)->getType()->getScalarSizeInBits()));
    return isa<SIToFPInst>(value) ? Interval{-count / 2, count / 2, false} : Interval{0, count, false};
  }
  if (instruction->getOpcode() == Instruction::FAdd) return sum(of(0), of(1));
  return instruction->getOpcode() == Instruction::FMul ? product(of(0), of(1)) : Interval{};
}

Value *expand(IntrinsicInst &conversion, bool is_signed) {
  IRBuilder<> builder(&conversion);
  Type *type = conversion.getType();
  const unsigned bits = type->getScalarSizeInBits();
  const double end = std::ldexp(1, static_cast<int>(bits) - is_signed), lowest = is_signed ? -end : 0;
  Value *x = conversion.getArgOperand(0), *bounded = x;
  const Interval range = interval_of(x);
  const auto real = [&](double number) { return ConstantFP::get(x->getType(), number); };

  if (range.may_be_nan || range.low < lowest / 2)
    bounded = builder.CreateSelect(builder.CreateFCmpOGT(x, real(lowest)), x, real(lowest));
  // Only AVX-512 converts to unsigned.
  const bool is_small = range.high < end / 4;
  Value *whole = is_signed || is_small ? builder.CreateFPToSI(bounded, type) : builder.CreateFPToUI(bounded, type);
  if (!is_small)
    whole = builder.CreateSelect(
        builder.CreateFCmpOGE(x, real(end)),
        ConstantInt::get(type, is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)), whole);
  if (is_signed && range.may_be_nan)
    whole = builder.CreateSelect(builder.CreateFCmpORD(x, x), whole, Constant::getNullValue(type));
  return whole;
}

} // namespace

void expand_saturating_conversions(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    const bool is_signed = match(&instruction, m_Intrinsic<Intrinsic::fptosi_sat>());
    if (!is_signed && !match(&instruction, m_Intrinsic<Intrinsic::fptoui_sat>())) continue;
    instruction.replaceAllUsesWith(expand(cast<IntrinsicInst>(instruction), is_signed));
    instruction.eraseFromParent();
  }
}

void round_doubles_to_halves(Function &function) {
  constexpr uint64_t beyond_a_float = (uint64_t{1} << (DBL_MANT_DIG - FLT_MANT_DIG)) - 1;
  for (Instruction &rounding : instructions(function)) {
    if (!isa<FPTruncInst>(rounding) || !rounding.getType()->getScalarType()->isHalfTy()) continue;
    Type *doubles = rounding.getOperand(0)->getType();
    if (!doubles->getScalarType()->isDoubleTy()) continue;
    IRBuilder<> builder(&rounding);
    Value *bits = builder.CreateBitCast(rounding.getOperand(0), doubles->getWithNewType(builder.getInt64Ty()));
    Value *sticky =
        builder.CreateAdd(builder.CreateAnd(bits, beyond_a_float), ConstantInt::get(bits->getType(), beyond_a_float));
    Value *odd = builder.CreateBitCast(builder.CreateAnd(builder.CreateOr(bits, sticky), ~beyond_a_float), doubles);
    rounding.setOperand(0, builder.CreateFPTrunc(odd, doubles->getWithNewType(builder.getFloatTy())));
    rounding.copyFastMathFlags(FastMathFlags()); // They would let the two be made one again.
  }
}

} // namespace runnel::cpu
