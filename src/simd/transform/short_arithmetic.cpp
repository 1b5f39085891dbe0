#include "simd/transform/short_arithmetic.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::simd {
namespace {

bool fits_signed(const ConstantRange &range) { return range.getMinSignedBits() <= 16; }
bool fits_unsigned(const ConstantRange &range) { return range.getActiveBits() <= 16; }

bool extends_short(const Value *value) {
  return isa<ZExtInst, SExtInst>(value) && cast<CastInst>(value)->getSrcTy()->getScalarSizeInBits() <= 16;
}

/// The integers that an operation computes on.
auto inputs_of(Instruction &step) {
  const unsigned count = isa<MinMaxIntrinsic>(step) ? 2 : isa<IntrinsicInst>(step) ? 1 : step.getNumOperands();
  return make_range(step.op_begin() + isa<SelectInst>(step), step.op_begin() + count);
}

class Shortener {
public:
  bool run(const BlockOrder &order) {
    for (BasicBlock *block : order.blocks())
      for (Instruction &step : *block) visit(step);
    // Each result that is wanted whole must be extended.
    constexpr int extension = 2, least_gain = 3;
    DenseMap<const Instruction *, int> gains;
    for (Instruction *step : make_first_range(steps_))
      gains[webs_.getLeaderValue(step)] += !isa<PHINode, FreezeInst>(step) - extension * is_wanted_whole(*step);
    steps_.remove_if([&](const auto &step) { return gains[webs_.getLeaderValue(step.first)] < least_gain; });
    for (const auto &[step, is_signed] : steps_) shorten(*step, is_signed);
    for (Instruction *step : make_first_range(steps_)) replace(*step);
    for (Instruction *step : make_first_range(steps_)) step->eraseFromParent();
    return !steps_.empty();
  }

private:
  /// Nothing unless it fits 16 bits, with a sign or without.
  std::optional<ConstantRange> range_of(const Value *value) const {
    if (!value->getType()->isIntegerTy(32)) return std::nullopt;
    if (extends_short(value)) {
      const auto &cast = *llvm::cast<CastInst>(value);
      return ConstantRange::getFull(cast.getSrcTy()->getIntegerBitWidth()).castOp(cast.getOpcode(), 32);
    }
    if (const auto *constant = dyn_cast<ConstantInt>(value))
      if (ConstantRange only(constant->getValue()); fits_signed(only) || fits_unsigned(only)) return only;
    const auto found = ranges_.find(value);
    return found == ranges_.end() ? std::nullopt : std::optional(found->second);
  }

  static bool has_short_form(const Instruction &step) {
    if (const auto *call = dyn_cast<IntrinsicInst>(&step))
      return isa<MinMaxIntrinsic>(call) || call->getIntrinsicID() == Intrinsic::abs;
    if (step.isShift() || step.isIntDivRem()) {
      const auto *constant = dyn_cast<ConstantInt>(step.getOperand(1));
      return constant && !constant->isZero() && constant->getValue().ult(step.isShift() ? 16 : 1 << 15);
    }
    return isa<BinaryOperator, SelectInst, PHINode, FreezeInst, ICmpInst>(step);
  }

  static ConstantRange result_of(const Instruction &step, ArrayRef<ConstantRange> inputs) {
    if (const auto *operation = dyn_cast<BinaryOperator>(&step))
      return inputs[0].binaryOp(operation->getOpcode(), inputs[1]);
    if (isa<MinMaxIntrinsic>(step)) return ConstantRange::intrinsic(cast<IntrinsicInst>(step).getIntrinsicID(), inputs);
    if (isa<IntrinsicInst>(step)) return inputs[0].abs();
    ConstantRange all = inputs[0];
    for (const ConstantRange &input : inputs) all = all.unionWith(input, ConstantRange::Signed);
    return all;
  }

  /// Nothing if its inputs' low halves are not enough. Otherwise whether to take them as signed.
  static std::optional<bool> reading_of(const Instruction &step, ArrayRef<ConstantRange> inputs) {
    const bool is_abs = isa<IntrinsicInst>(step) && !isa<MinMaxIntrinsic>(step);
    const bool needs_high_half = isa<ICmpInst, IntrinsicInst>(step) || step.isIntDivRem() ||
                                 (step.isShift() && step.getOpcode() != Instruction::Shl);
    if (!needs_high_half || (!is_abs && all_of(inputs, fits_unsigned))) return false;
    // As unsigned numbers, negative ones keep their order, but not their quotients.
    const bool needs_natural =
        is_contained({Instruction::LShr, Instruction::UDiv, Instruction::URem}, step.getOpcode());
    return !needs_natural && all_of(inputs, fits_signed) ? std::optional(true) : std::nullopt;
  }

  void visit(Instruction &step) {
    if (!has_short_form(step)) return;
    SmallVector<ConstantRange, 2> inputs;
    for (const Value *input : inputs_of(step)) {
      const std::optional<ConstantRange> range = range_of(input);
      if (!range) return;
      inputs.push_back(*range);
    }
    const std::optional<bool> is_signed = reading_of(step, inputs);
    if (!is_signed) return;
    if (!isa<ICmpInst>(step)) {
      const ConstantRange result = result_of(step, inputs);
      if (!fits_signed(result) && !fits_unsigned(result)) return;
      ranges_.insert({&step, result});
    }
    steps_[&step] = *is_signed;
    webs_.insert(&step);
    for (Value *input : inputs_of(step))
      if (ranges_.contains(input)) webs_.unionSets(&step, cast<Instruction>(input));
  }

  static bool truncates(const User *user) {
    return isa<TruncInst>(user) && user->getType()->getScalarSizeInBits() <= 16;
  }

  bool is_wanted_whole(Instruction &step) const {
    return !isa<ICmpInst>(step) && any_of(step.users(), [&](User *user) {
      return !truncates(user) && !steps_.contains(cast<Instruction>(user));
    });
  }

  Value *short_form_of(Value *value) {
    Value *&known = shortened_[value];
    if (known) return known;
    Type *type = Type::getInt16Ty(value->getContext());
    if (const auto *constant = dyn_cast<ConstantInt>(value))
      return ConstantInt::get(type, constant->getValue().trunc(16));
    auto &cast = *llvm::cast<CastInst>(value);
    return known = IRBuilder<>(&cast).CreateIntCast(cast.getOperand(0), type, isa<SExtInst>(cast));
  }

  void shorten(Instruction &step, bool is_signed) {
    const auto inputs = to_vector<2>(map_range(inputs_of(step), [&](Value *input) { return short_form_of(input); }));
    IRBuilder<> builder(&step);
    Value *result = inputs[0];
    if (const auto *compare = dyn_cast<ICmpInst>(&step)) {
      result = builder.CreateICmp(is_signed ? compare->getPredicate() : compare->getUnsignedPredicate(), inputs[0],
                                  inputs[1]);
    } else if (const auto *limit = dyn_cast<MinMaxIntrinsic>(&step)) {
      const Intrinsic::ID natural = ICmpInst::isLT(limit->getPredicate()) ? Intrinsic::umin : Intrinsic::umax;
      result = builder.CreateBinaryIntrinsic(is_signed ? limit->getIntrinsicID() : natural, inputs[0], inputs[1]);
    } else if (isa<IntrinsicInst>(step)) {
      result = builder.CreateBinaryIntrinsic(Intrinsic::abs, inputs[0], builder.getFalse());
    } else if (const auto *operation = dyn_cast<BinaryOperator>(&step)) {
      result = builder.CreateBinOp(is_signed ? operation->getOpcode() : unsigned_form(operation->getOpcode()),
                                   inputs[0], inputs[1]);
    } else if (isa<SelectInst>(step)) {
      result = builder.CreateSelect(step.getOperand(0), inputs[0], inputs[1]);
    } else if (const auto *merge = dyn_cast<PHINode>(&step)) {
      PHINode *phi = builder.CreatePHI(builder.getInt16Ty(), inputs.size());
      for (const auto [input, from] : zip(inputs, merge->blocks())) phi->addIncoming(input, from);
      result = phi;
    } else {
      result = builder.CreateFreeze(inputs[0]);
    }
    shortened_[&step] = result;
  }

  static Instruction::BinaryOps unsigned_form(Instruction::BinaryOps opcode) {
    return opcode == Instruction::AShr   ? Instruction::LShr
           : opcode == Instruction::SDiv ? Instruction::UDiv
           : opcode == Instruction::SRem ? Instruction::URem
                                         : opcode;
  }

  void replace(Instruction &step) {
    Value *result = shortened_[&step];
    IRBuilder<> builder(step.getParent(),
                        isa<PHINode>(step) ? step.getParent()->getFirstInsertionPt() : step.getIterator());
    builder.SetCurrentDebugLocation(step.getDebugLoc());
    if (isa<ICmpInst>(step)) return step.replaceAllUsesWith(result);
    for (User *user : step.users())
      if (truncates(user)) user->replaceAllUsesWith(builder.CreateTrunc(result, user->getType()));
    step.replaceAllUsesWith(builder.CreateIntCast(result, step.getType(), !fits_unsigned(ranges_.at(&step))));
  }

  DenseMap<const Value *, ConstantRange> ranges_;
  MapVector<Instruction *, bool> steps_; ///< With whether each takes its inputs as signed.
  EquivalenceClasses<Instruction *> webs_;
  DenseMap<const Value *, Value *> shortened_;
};

} // namespace

bool shorten_arithmetic(const BlockOrder &order) { return Shortener().run(order); }

} // namespace runnel::simd
