#include "simd/analysis/slopes.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;

namespace runnel::simd {
namespace {

/// NaN stands for no slope, and spreads.
class Slopes {
public:
  explicit Slopes(const ShapeAnalysis &shapes) : shapes_(shapes) {}

  double of(const Value *value) {
    if (const Shape shape = shapes_.shape(value); shape.has_stride()) return static_cast<double>(shape.stride);
    const auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || known_.size() > most_steps || !known_.try_emplace(value, NAN).second)
      return known_.lookup_or(value, NAN);
    const double slope = of_instruction(*instruction);
    return known_[value] = slope;
  }

private:
  static constexpr size_t most_steps = 64;

  double as_factor(const Value *value) const {
    if (const auto *integer = dyn_cast<ConstantInt>(value)) return integer->getValue().signedRoundToDouble();
    if (const auto *real = dyn_cast<ConstantFP>(value)) return real->getValue().convertToDouble();
    return shapes_.shape(value).is_flat() && value->getType()->isFloatingPointTy() ? 1 : NAN;
  }

  double of_product(const Value *left, const Value *right) {
    if (shapes_.shape(left).is_flat()) std::swap(left, right);
    return of(left) * as_factor(right);
  }

  double of_choice(const Value *one, const Value *other) {
    const double first = of(one), second = of(other);
    return std::isnan(second) ? second : std::max(first, second);
  }

  double of_intrinsic(const IntrinsicInst &call) {
    using namespace Intrinsic;
    const ID id = call.getIntrinsicID();
    if (id == fmuladd || id == Intrinsic::fma)
      return of_product(call.getOperand(0), call.getOperand(1)) + of(call.getOperand(2));
    if (is_contained({smin, smax, umin, umax, Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimumnum,
                      Intrinsic::maximumnum},
                     id))
      return of_choice(call.getOperand(0), call.getOperand(1));
    const bool keeps = is_contained({Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc, Intrinsic::rint,
                                     Intrinsic::roundeven, fptosi_sat, fptoui_sat, Intrinsic::abs, usub_sat},
                                    id);
    return keeps ? of(call.getOperand(0)) : NAN;
  }

  double of_instruction(const Instruction &step) {
    if (const auto *call = dyn_cast<IntrinsicInst>(&step)) return of_intrinsic(*call);
    if (const auto *address = dyn_cast<GetElementPtrInst>(&step)) {
      double slope = of(address->getPointerOperand());
      for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index)
        if (!index.isStruct())
          slope += of(index.getOperand()) * static_cast<double>(index.getSequentialElementStride(step.getDataLayout()));
      return slope;
    }
    if (const auto *phi = dyn_cast<PHINode>(&step)) {
      const Loop *loop = shapes_.order().loops().getLoopFor(phi->getParent());
      if (loop && loop->getHeader() == phi->getParent()) return NAN;
      double slope = 0;
      for (const Value *incoming : phi->incoming_values())
        slope = std::isnan(slope) ? slope : std::max(of(incoming), slope);
      return slope;
    }
    if (isa<SelectInst>(step)) return of_choice(step.getOperand(1), step.getOperand(2));
    if (isa<CastInst, FreezeInst>(step)) return isa<BitCastInst>(step) ? NAN : of(step.getOperand(0));
    if (!isa<BinaryOperator>(step)) return NAN;
    const Value *left = step.getOperand(0), *right = step.getOperand(1);
    switch (step.getOpcode()) {
    case Instruction::Or: return cast<PossiblyDisjointInst>(step).isDisjoint() ? of(left) + of(right) : NAN;
    case Instruction::Add:
    case Instruction::FAdd: return of(left) + of(right);
    case Instruction::Sub:
    case Instruction::FSub: return of(left) - of(right);
    case Instruction::Mul:
    case Instruction::FMul: return of_product(left, right);
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::FDiv: return of(left) / as_factor(right);
    case Instruction::Shl: return of(left) * std::exp2(as_factor(right));
    case Instruction::LShr:
    case Instruction::AShr: return of(left) / std::exp2(as_factor(right));
    case Instruction::And: {
      // It rounds down, or drops bits that are seldom set.
      const auto *mask = dyn_cast<ConstantInt>(right);
      return mask && mask->getValue().isShiftedMask() && mask->getValue().popcount() >= 8 ? of(left) : NAN;
    }
    default: return NAN;
    }
  }

  const ShapeAnalysis &shapes_;
  SmallDenseMap<const Value *, double, 16> known_;
};

} // namespace

std::optional<double> slope_of(const Value *value, const ShapeAnalysis &shapes) {
  const double slope = Slopes(shapes).of(value);
  return std::isfinite(slope) ? std::optional(slope) : std::nullopt;
}

} // namespace runnel::simd
