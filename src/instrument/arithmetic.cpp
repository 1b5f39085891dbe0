#include "instrument/arithmetic.h"

#include "instrument/rules.h"

#include <fmt/core.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::check {
namespace {

using enum Notation;

std::string name_of_integer(unsigned bits, bool is_signed) {
  return fmt::format("{}{}", is_signed ? "" : "u",
                     bits <= 8    ? "char"
                     : bits == 16 ? "short"
                     : bits == 32 ? "int"
                                  : "long");
}

bool assumes_finite(const Value &value) {
  const auto *instruction = dyn_cast<Instruction>(&value);
  if (!instruction) return false;
  if (isa<FPMathOperator>(instruction) && (instruction->hasNoNaNs() || instruction->hasNoInfs())) return true;
  const auto *call = dyn_cast<CallInst>(instruction);
  return call && call->getAttributes().hasAttrSomewhere(Attribute::NoFPClass);
}

AttributeList without_finite_math(AttributeList attributes, LLVMContext &context) {
  for (const unsigned index : attributes.indexes())
    attributes = attributes.removeAttributeAtIndex(context, index, Attribute::NoFPClass);
  return attributes.removeFnAttribute(context, "no-infs-fp-math").removeFnAttribute(context, "no-nans-fp-math");
}

class Arithmetic {
public:
  Arithmetic(Workshop &shop, Instruction &instruction)
      : shop_(shop), builder_(shop.builder), instruction_(instruction), rules_(shop, instruction) {}

  void check() {
    if (instruction_.isIntDivRem()) check_division();
    if (!shop_.checks.arithmetic) return;
    if (assumes_finite(instruction_)) check_finite();
    if (is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, instruction_.getOpcode()) &&
        instruction_.hasNoSignedWrap())
      check_overflow(cast<BinaryOperator>(instruction_));
    if (isa<FPToSIInst, FPToUIInst>(instruction_)) check_conversion(isa<FPToSIInst>(instruction_), Intrinsic::trunc);
    if (StringRef name = builtin_name(instruction_); name.consume_front("convert_") && !name.contains("_sat") &&
                                                     instruction_.getType()->isIntOrIntVectorTy() &&
                                                     operand(0)->getType()->isFPOrFPVectorTy())
      check_conversion(!name.starts_with("u"), name.ends_with("_rte")   ? Intrinsic::roundeven
                                               : name.ends_with("_rtp") ? Intrinsic::ceil
                                               : name.ends_with("_rtn") ? Intrinsic::floor
                                                                        : Intrinsic::trunc);
  }

private:
  Value *operand(unsigned index) const { return instruction_.getOperand(index); }
  unsigned bits() const { return instruction_.getType()->getScalarSizeInBits(); }

  void forbid_overflow(Value *overflows, std::string_view sign, Value *implied) {
    rules_.forbid(
        overflows,
        {Kind::SignedOverflow,
         fmt::format("signed overflow: {{}} {} {{}} does not fit in '{}'", sign, name_of_integer(bits(), true)),
         "use an unsigned type, which wraps on every device, or a wider one"},
        {{operand(0), Signed}, {operand(1), Signed}}, implied);
  }

  void check_division() {
    const auto if_scalar = [](Value *condition) { return condition->getType()->isVectorTy() ? nullptr : condition; };
    if (Value *by_zero = shop_.checks.division ? builder_.CreateIsNull(operand(1)) : nullptr)
      rules_.forbid(by_zero,
                    {Kind::DivisionByZero, "integer division by zero",
                     "test the divisor first: the result differs from device to device"},
                    {}, if_scalar(by_zero));
    const unsigned opcode = instruction_.getOpcode();
    if (!shop_.checks.arithmetic || (opcode != Instruction::SDiv && opcode != Instruction::SRem)) return;
    Type *type = instruction_.getType();
    Value *by_minus_one = builder_.CreateICmpEQ(operand(1), Constant::getAllOnesValue(type));
    if (is_never(by_minus_one)) return;
    Value *is_least = builder_.CreateICmpEQ(operand(0), ConstantInt::get(type, APInt::getSignedMinValue(bits())));
    Value *overflows = builder_.CreateAnd(by_minus_one, is_least);
    forbid_overflow(overflows, opcode == Instruction::SDiv ? "/" : "%", if_scalar(overflows));
  }

  /// Without LLVM's intrinsics for this, whose pairs of results the vectoriser cannot widen.
  Value *overflows(BinaryOperator &operation) {
    Value *a = operand(0), *b = operand(1);
    if (isa<Constant>(a) && operation.isCommutative()) std::swap(a, b);
    if (const APInt *known = nullptr; PatternMatch::match(b, PatternMatch::m_APInt(known))) {
      CmpInst::Predicate predicate{};
      APInt bound, offset;
      ConstantRange::makeExactNoWrapRegion(operation.getOpcode(), *known, OverflowingBinaryOperator::NoSignedWrap)
          .inverse()
          .getEquivalentICmp(predicate, bound, offset);
      return builder_.CreateICmp(predicate, builder_.CreateAdd(a, ConstantInt::get(a->getType(), offset)),
                                 ConstantInt::get(a->getType(), bound));
    }
    Value *result = builder_.CreateBinOp(operation.getOpcode(), a, b);
    if (operation.getOpcode() != Instruction::Mul) {
      Value *other = builder_.CreateXor(b, operation.getOpcode() == Instruction::Add ? result : a);
      return builder_.CreateIsNeg(builder_.CreateAnd(builder_.CreateXor(a, result), other));
    }
    // A product that has wrapped is off by 2^bits or more, which is far beyond the rounding of doubles.
    const auto real = [&](Value *value) {
      return builder_.CreateSIToFP(value, value->getType()->getWithNewType(builder_.getDoubleTy()));
    };
    Value *error = builder_.CreateFSub(builder_.CreateFMul(real(a), real(b)), real(result));
    return rules_.exceeds(error, std::ldexp(1, static_cast<int>(bits()) - 1));
  }

  /// The same in twice the bits, which is slower to run and easier to prove. Null where that serves nothing.
  Value *overflows_widely(BinaryOperator &operation) {
    if (!shop_.screen || !operation.getType()->isIntegerTy(32)) return nullptr;
    Value *a = builder_.CreateSExt(operand(0), builder_.getInt64Ty()),
          *b = builder_.CreateSExt(operand(1), a->getType());
    Value *exact = builder_.CreateBinOp(operation.getOpcode(), a, b);
    return builder_.CreateICmpUGT(builder_.CreateSub(exact, builder_.getInt64(INT32_MIN)),
                                  builder_.getInt64(UINT32_MAX));
  }

  void check_overflow(BinaryOperator &operation) {
    operation.dropPoisonGeneratingFlags();
    const unsigned opcode = operation.getOpcode();
    Value *implied = overflows_widely(operation);
    forbid_overflow(overflows(operation),
                    opcode == Instruction::Add   ? "+"
                    : opcode == Instruction::Sub ? "-"
                                                 : "*",
                    implied);
  }

  void check_conversion(bool is_signed, Intrinsic::ID rounding) {
    Value *whole = builder_.CreateUnaryIntrinsic(rounding, rules_.at_least_float(operand(0)));
    const double end = std::ldexp(1, static_cast<int>(bits() - is_signed));
    Value *is_outside =
        builder_.CreateOr(builder_.CreateFCmpULT(whole, ConstantFP::get(whole->getType(), is_signed ? -end : 0)),
                          builder_.CreateFCmpOGE(whole, ConstantFP::get(whole->getType(), end)));
    rules_.forbid(is_outside,
                  {Kind::ConversionOverflow,
                   fmt::format("conversion of {{}} to '{}', which cannot hold it", name_of_integer(bits(), is_signed)),
                   fmt::format("use convert_{}_sat, or clamp the value first: the result differs from device to device",
                               name_of_integer(bits(), is_signed))},
                  {{operand(0), Real}});
  }

  void forbid_non_finite(Value *value, std::string_view verb) {
    if (!value->getType()->isFPOrFPVectorTy()) return;
    const StringRef name = builtin_name(instruction_);
    rules_.forbid(rules_.is_not_finite(value),
                  {Kind::NonFinite,
                   fmt::format("{} {} {{}}, in a program that was built to have no infinity or NaN",
                               name.empty() ? "an operation" : name.str(), verb),
                   "build without -cl-fast-relaxed-math and -cl-finite-math-only, or keep the value finite; FLT_MAX "
                   "can often stand for INFINITY"},
                  {{value, Real}});
  }

  void check_finite() {
    if (isa<FPMathOperator>(instruction_)) instruction_.setHasNoNaNs(false), instruction_.setHasNoInfs(false);
    auto *call = dyn_cast<CallInst>(&instruction_);
    if (call) call->setAttributes(without_finite_math(call->getAttributes(), call->getContext()));
    if (isa<PHINode, SelectInst>(instruction_)) return;
    // Sums and products hand such an operand on to their result.
    const bool hands_on =
        is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul}, instruction_.getOpcode()) ||
        isa<UnaryOperator>(instruction_) || (call && call->getIntrinsicID() == Intrinsic::fmuladd);
    if (!hands_on)
      for (Value *value : instruction_.operands()) forbid_non_finite(value, "is given");
    rules_.stand_after();
    forbid_non_finite(&instruction_, "gives");
  }

  Workshop &shop_;
  IRBuilder<> &builder_;
  Instruction &instruction_;
  Rules rules_;
};

} // namespace

void check_arithmetic(Workshop &shop, Instruction &instruction) { Arithmetic(shop, instruction).check(); }

void drop_promises_of_finite_math(Function &kernel) {
  kernel.setAttributes(without_finite_math(kernel.getAttributes(), kernel.getContext()));
}

} // namespace runnel::check
