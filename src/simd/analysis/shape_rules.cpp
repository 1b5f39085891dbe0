#include "simd/analysis/shape_rules.h"

#include "ir/helpers.h"
#include "simd/analysis/lane_facts.h"
#include "simd/analysis/listed_offsets.h"
#include "simd/analysis/small_objects.h"
#include "simd/item_function.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Larger strides gain nothing, and this keeps products of strides from overflowing.
constexpr int64_t largest_stride = 1 << 20;

class Rules {
public:
  Rules(const Instruction &instruction, const ShapeAnalysis &shapes) : instruction_(instruction), shapes_(shapes) {
    for (const Value *operand : instruction.operands()) {
      const Shape shape = shapes.shape(operand);
      unset_ |= shape.kind == Shape::Unset;
      flat_ &= shape.is_flat();
      by_row_ |= shape.by_row;
      own_columns_ |= shape.by_column;
      differs_by_column_ |= shape.differs_by_column();
    }
  }

  Shape apply() const {
    if (unset_) return {};
    if (isa<AllocaInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction_)) return Shape::varying();
    if (const auto *load = dyn_cast<LoadInst>(&instruction_)) return of_load(*load);
    if (const auto *call = dyn_cast<CallInst>(&instruction_)) return of_call(*call);
    const Shape result = flat_ ? strided(0) : of_arithmetic();
    const bool may_trap = instruction_.isIntDivRem() && !isa<Constant>(instruction_.getOperand(1));
    return may_trap ? under_mask(result) : result;
  }

private:
  Shape operand(unsigned index) const { return shapes_.shape(instruction_.getOperand(index)); }
  Shape varying() const { return {Shape::Varying, differs_by_column_, by_row_}; }
  Shape per_part(int64_t stride) const { return {Shape::Strided, differs_by_column_, by_row_, stride}; }

  Shape likely(int64_t stride) const {
    return std::abs(stride) > largest_stride ? varying() : Shape{Shape::Likely, differs_by_column_, by_row_, stride};
  }

  Shape strided(int64_t stride) const {
    if (auto *type = dyn_cast<IntegerType>(instruction_.getType()); type && stride != 0) {
      if (type->getBitWidth() < 8) return varying();
      if (type->getBitWidth() < 64) stride = SignExtend64(stride, type->getBitWidth());
    }
    return std::abs(stride) > largest_stride ? varying() : Shape{Shape::Strided, own_columns_, by_row_, stride};
  }

  Shape linear(bool exact, int64_t stride) const { return exact ? strided(stride) : likely(stride); }

  /// Each part has its own mask, so an operation that heeds the mask cannot be shared between parts.
  Shape under_mask(Shape shape) const {
    if (!shape.is_uniform() && shapes_.is_masked(instruction_.getParent())) shape.by_column = shape.by_row = true;
    return shape;
  }

  Shape of_load(const LoadInst &load) const {
    if (!load.isSimple() && (shapes_.covers_group() || !operand(0).is_uniform())) return Shape::varying();
    if (shapes_.takes_turns()) return Shape::varying();
    if (flat_) return under_mask(strided(0));
    return under_mask(operand(0).kind == Shape::Likely && operand(0).stride == 0 ? likely(0) : varying());
  }

  Shape of_call(const CallInst &call) const {
    const Shape per_sub_group = shapes_.covers_group() ? Shape::varying() : Shape{Shape::Strided, true, true, 0};
    switch (primitive_of(call)) {
    case Primitive::All: return shapes_.covers_group() ? Shape::varying() : Shape::uniform();
    case Primitive::Stride:
      return operand(0).kind == Shape::Likely && !shapes_.covers_group() ? per_part(operand(0).stride) : operand(0);
    case Primitive::Flat:
    case Primitive::Likely: return of_hint(call);
    case Primitive::Listed: {
      const std::optional<int64_t> stride =
          shapes_.covers_group() ? std::nullopt : usual_stride(call, shapes_.options(), shapes_.layout());
      return stride ? likely(*stride) : varying();
    }
    case Primitive::Ballot: return per_sub_group;
    case Primitive::Shuffle: return operand(1).is_flat() ? per_sub_group : Shape::varying();
    case Primitive::Combine: {
      const auto *mode = dyn_cast<ConstantInt>(call.getArgOperand(3));
      const auto *cluster = dyn_cast<ConstantInt>(call.getArgOperand(4));
      const bool whole = mode && mode->isZero() && cluster && cluster->getZExtValue() >= shapes_.layout().lanes;
      return whole ? per_sub_group : Shape::varying();
    }
    case Primitive::Elementwise: return flat_ ? strided(0) : varying();
    default: break;
    }
    const bool only_reads = ir::helper_called_by(call) && call.onlyReadsMemory() && !shapes_.takes_turns();
    if (!call.doesNotAccessMemory() && !only_reads) return Shape::varying();
    if (!isa<IntrinsicInst>(call)) return flat_ && !own_columns_ && !by_row_ ? Shape::uniform() : Shape::varying();
    if (flat_) return strided(0);
    if (isa<MinMaxIntrinsic>(call)) return of_choice(operand(0), operand(1));
    const Intrinsic::ID id = call.getIntrinsicID();
    if (id == Intrinsic::minnum || id == Intrinsic::maxnum) return of_choice(operand(0), operand(1));
    if (is_contained({Intrinsic::floor, Intrinsic::trunc, Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, id))
      return likely_like(operand(0));
    if (id == Intrinsic::fmuladd && operand(0).is_flat() && operand(1).is_flat()) return likely_like(operand(2));
    const bool clamps = id == Intrinsic::abs || id == Intrinsic::usub_sat;
    return clamps && operand(0).has_stride() && operand(1).is_flat() ? likely(operand(0).stride) : varying();
  }

  Shape of_hint(const CallInst &call) const {
    const Layout &layout = shapes_.layout();
    if (shapes_.covers_group() || layout.column_dimension != 0 || operand(0).is_strided()) return operand(0);
    const int64_t number = cast<ConstantInt>(call.getArgOperand(1))->getSExtValue();
    if (primitive_of(call) == Primitive::Likely) return likely(number);
    return layout.lanes <= number ? per_part(0) : operand(0);
  }

  Shape likely_like(Shape source) const {
    return source.has_stride() && source.stride != 0 ? likely(source.stride) : varying();
  }

  /// Code that comes from shaders computes indices in floats, which hold small whole numbers exactly.
  Shape of_floating() const {
    if (isa<SIToFPInst, UIToFPInst, FreezeInst>(instruction_)) return likely_like(operand(0));
    const unsigned opcode = instruction_.getOpcode();
    if ((opcode == Instruction::FAdd || opcode == Instruction::FSub) && operand(1).is_flat())
      return likely_like(operand(0));
    return opcode == Instruction::FAdd && operand(0).is_flat() ? likely_like(operand(1)) : varying();
  }

  Shape of_choice(Shape a, Shape b) const {
    const Shape either = join(a, b);
    return either.has_stride() && (either.stride != 0 || either.kind == Shape::Likely) ? likely(either.stride)
                                                                                       : varying();
  }

  Shape of_arithmetic() const {
    if (isa<SelectInst>(instruction_)) {
      const Shape either = join(operand(1), operand(2));
      return operand(0).is_flat() && either.is_strided() ? strided(either.stride) : of_choice(operand(1), operand(2));
    }
    if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction_)) return of_address(*address);
    if (isa<ICmpInst>(instruction_)) return of_comparison();
    if (instruction_.getType()->isFloatingPointTy()) return of_floating();
    if (!instruction_.getType()->isIntOrPtrTy()) return varying();
    if (isa<CastInst, FreezeInst>(instruction_)) return of_cast();
    if (isa<BinaryOperator>(instruction_) && operand(0).has_stride() && operand(1).has_stride()) return of_binary();
    return varying();
  }

  Shape of_cast() const {
    const Shape source = operand(0);
    if (!source.has_stride()) return varying();
    switch (instruction_.getOpcode()) {
    case Instruction::ZExt:
    case Instruction::SExt:
      return linear(source.is_strided() &&
                        extends_without_wrap(instruction_.getOperand(0), isa<SExtInst>(instruction_), shapes_),
                    source.stride);
    case Instruction::IntToPtr:
      return instruction_.getOperand(0)->getType()->isIntegerTy(64) ? linear(source.is_strided(), source.stride)
                                                                    : varying();
    case Instruction::Trunc:
    case Instruction::PtrToInt:
    case Instruction::AddrSpaceCast:
    case Instruction::Freeze: return linear(source.is_strided(), source.stride);
    default: return varying();
    }
  }

  Shape of_address(const GetElementPtrInst &address) const {
    if (!operand(0).has_stride() || address.getType()->isVectorTy()) return varying();
    bool exact = operand(0).is_strided();
    int64_t stride = operand(0).stride;
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
      const Value *narrow = small_index(address, step.getOperand(), shapes_);
      const Shape index = shapes_.shape(narrow ? narrow : step.getOperand());
      if (index.is_flat()) continue;
      const uint64_t scale = step.getSequentialElementStride(address.getDataLayout());
      if (!index.has_stride() || scale > INT32_MAX) return varying();
      exact &= index.is_strided() && (narrow || step.getOperand()->getType()->isIntegerTy(64));
      stride += index.stride * static_cast<int64_t>(scale);
    }
    if (!exact) return likely(stride);
    // An extension that is only likely to be strided claims to differ by column, though its source runs on.
    Shape result = strided(stride);
    if (result.is_strided())
      result.by_column = any_of(address.operands(), [&](const Value *value) {
        const Value *narrow = small_index(address, value, shapes_);
        return shapes_.shape(narrow ? narrow : value).by_column;
      });
    return result;
  }

  /// The number of low bits that hold all that differs between a part's lanes, if no carry ever leaves them.
  std::optional<unsigned> lane_bits(unsigned index) const {
    const Shape shape = operand(index);
    if (!shape.is_strided() || shape.stride <= 0 || !isPowerOf2_64(shape.stride)) return std::nullopt;
    const unsigned bits = Log2_64(shape.stride * shapes_.layout().lanes);
    const Value *value = instruction_.getOperand(index);
    if (bits >= value->getType()->getIntegerBitWidth() || first_lane_alignment(value, shapes_) < bits)
      return std::nullopt;
    return bits;
  }

  /// `id < 32` is the same across an aligned run of 16 ids.
  Shape of_comparison() const {
    const auto &compare = cast<ICmpInst>(instruction_);
    if (compare.isEquality() || !compare.getOperand(0)->getType()->isIntegerTy()) return varying();
    const unsigned id = operand(0).is_flat() ? 1 : 0;
    const std::optional<unsigned> bits = operand(1 - id).is_uniform() ? lane_bits(id) : std::nullopt;
    if (!bits) return varying();
    const CmpInst::Predicate predicate = id == 0 ? compare.getPredicate() : compare.getSwappedPredicate();
    const KnownBits bound = computeKnownBits(compare.getOperand(1 - id), compare.getDataLayout());
    const bool exclusive = ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate);
    return (exclusive ? bound.countMinTrailingZeros() : bound.countMinTrailingOnes()) >= *bits ? per_part(0)
                                                                                               : varying();
  }

  Shape of_binary() const {
    const Shape a = operand(0), b = operand(1);
    const bool exact = a.is_strided() && b.is_strided();
    const auto *constant = dyn_cast<ConstantInt>(instruction_.getOperand(1));
    const std::optional<int64_t> factor =
        constant && constant->getValue().isSignedIntN(32) ? std::optional(constant->getSExtValue()) : std::nullopt;
    if (a.stride == 0 && b.stride == 0) return likely(0);
    switch (instruction_.getOpcode()) {
    case Instruction::Add: return linear(exact, a.stride + b.stride);
    case Instruction::Sub: return linear(exact, a.stride - b.stride);
    case Instruction::Mul: return factor ? linear(exact, a.stride * *factor) : varying();
    case Instruction::Shl:
      return factor && *factor >= 0 && *factor < 32 ? linear(exact, a.stride * (int64_t{1} << *factor)) : varying();
    case Instruction::LShr:
    case Instruction::AShr: return factor && *factor >= 0 && *factor < 63 ? of_right_shift(*factor) : varying();
    case Instruction::Or:
      if (cast<PossiblyDisjointInst>(instruction_).isDisjoint()) return linear(exact, a.stride + b.stride);
      [[fallthrough]];
    case Instruction::And:
    case Instruction::Xor: return of_bitwise();
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem: {
      // A flat index split into row and column.
      const unsigned opcode = instruction_.getOpcode();
      const int64_t stride = opcode == Instruction::URem || opcode == Instruction::SRem ? a.stride : 0;
      if (factor && stays_in_one_row(*factor)) return per_part(stride);
      if (!b.is_flat() || (factor && *factor <= a.stride * shapes_.layout().lanes)) return varying();
      return likely(stride);
    }
    default: return varying();
    }
  }

  /// Whether dividing by the length of a row gives one quotient for all of a part's lanes.
  bool stays_in_one_row(int64_t length) const {
    const std::optional<unsigned> bits = lane_bits(0);
    const bool is_signed = is_contained({Instruction::SDiv, Instruction::SRem}, instruction_.getOpcode());
    return bits && length > 0 && length % (int64_t{1} << *bits) == 0 &&
           (!is_signed || isKnownNonNegative(instruction_.getOperand(0), instruction_.getDataLayout()));
  }

  Shape of_right_shift(int64_t amount) const {
    const int64_t stride = operand(0).stride, divisor = int64_t{1} << amount;
    if (const std::optional<unsigned> bits = lane_bits(0)) {
      if (amount >= *bits) return per_part(0);
      if (stride % divisor == 0) return per_part(stride / divisor);
    }
    if (stride % divisor == 0) return likely(stride / divisor);
    return divisor > std::abs(stride) * shapes_.layout().lanes ? likely(0) : varying();
  }

  Shape of_bitwise() const {
    const unsigned id = operand(0).stride == 0 ? 1 : 0;
    if (operand(1 - id).stride != 0) return varying();
    const int64_t stride = operand(id).stride;
    const Value *other = instruction_.getOperand(1 - id);
    const bool is_and = instruction_.getOpcode() == Instruction::And;
    if (const auto *constant = dyn_cast<ConstantInt>(other);
        constant && constant->isMinusOne() && instruction_.getOpcode() == Instruction::Xor)
      return linear(operand(id).is_strided(), -stride);
    if (!operand(1 - id).is_uniform()) return likely(stride);

    const KnownBits known = computeKnownBits(other, instruction_.getDataLayout());
    const unsigned lowest = countr_zero(static_cast<uint64_t>(stride));
    const unsigned highest = Log2_64_Ceil(std::abs(stride) * shapes_.layout().lanes);
    if (highest > known.getBitWidth()) return varying();
    const APInt lanes = APInt::getBitsSet(known.getBitWidth(), lowest, highest);
    const APInt &keeps = is_and ? known.One : known.Zero, &alters = is_and ? known.Zero : known.One;
    const bool aligned = lane_bits(id).has_value();
    if (aligned && lanes.isSubsetOf(keeps)) return per_part(stride);
    if (is_and && lanes.isSubsetOf(alters)) return aligned ? per_part(0) : likely(0);
    // What LLVM makes of `255 - id`.
    if (instruction_.getOpcode() == Instruction::Xor && lanes.isSubsetOf(alters))
      return aligned ? per_part(-stride) : likely(-stride);
    return lanes.intersects(alters) ? varying() : likely(stride);
  }

  const Instruction &instruction_;
  const ShapeAnalysis &shapes_;
  bool unset_ = false, flat_ = true, by_row_ = false, own_columns_ = false, differs_by_column_ = false;
};

} // namespace

Shape shape_from_operands(const Instruction &instruction, const ShapeAnalysis &shapes) {
  return Rules(instruction, shapes).apply();
}

bool keeps_strides(const Instruction &value) {
  if (const auto *bits = dyn_cast<PossiblyDisjointInst>(&value)) return bits->isDisjoint();
  return isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst, FreezeInst, AddrSpaceCastInst>(value) ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl}, value.getOpcode());
}

const Value *small_index(const GetElementPtrInst &address, const Value *index, const ShapeAnalysis &shapes) {
  if (!shapes.options().small_objects || !isa<SExtInst, ZExtInst>(index)) return nullptr;
  const Shape shape = shapes.shape(cast<CastInst>(index)->getOperand(0));
  return shape.is_strided() && shape.stride != 0 ? narrow_index(address, index) : nullptr;
}

} // namespace runnel::simd
