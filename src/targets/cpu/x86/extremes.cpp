#include "targets/cpu/x86/extremes.h"

#include "ir/short_cuts.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

bool is_call_of(const Value *value, ArrayRef<Intrinsic::ID> ids) {
  const auto *call = dyn_cast<IntrinsicInst>(value);
  return call && is_contained(ids, call->getIntrinsicID());
}

bool is_extreme(const Value *value) {
  return is_call_of(value, {Intrinsic::minnum, Intrinsic::maxnum}) && !cast<CallInst>(value)->hasNoNaNs() &&
         value->getType()->getScalarSizeInBits() >= 32;
}

/// The values of a function that are never NaNs.
class Numbers {
public:
  explicit Numbers(Function &function) {
    SmallVector<const Instruction *> doubted;
    for (const Instruction &step : instructions(function))
      if (step.getType()->isFPOrFPVectorTy()) known_.insert(&step), doubted.push_back(&step);
    // Each is presumed one, so that a loop's phi can be.
    while (!doubted.empty()) {
      const Instruction *step = doubted.pop_back_val();
      if (known_.contains(step) && !follows(*step) && known_.erase(step))
        for (const User *user : step->users()) doubted.push_back(cast<Instruction>(user));
    }
  }

  bool contains(const Value *value) const {
    const auto *constant = dyn_cast<Constant>(value);
    if (!constant || isa<PoisonValue>(value)) return constant || known_.contains(value);
    const auto *real = dyn_cast_or_null<ConstantFP>(value->getType()->isVectorTy() ? constant->getSplatValue() : value);
    return real && !real->isNaN();
  }

  /// Which operand of an extreme is one.
  std::optional<unsigned> side_of(const Instruction &extreme) const {
    for (const unsigned side : {0, 1})
      if (contains(extreme.getOperand(side))) return side;
    return std::nullopt;
  }

private:
  bool follows(const Instruction &step) const {
    if (is_extreme(&step)) return side_of(step).has_value();
    if (!isa<PHINode, SelectInst, InsertElementInst, ShuffleVectorInst, UnaryOperator>(step) &&
        !is_call_of(&step, Intrinsic::fabs))
      return isa<SIToFPInst, UIToFPInst>(step);
    return all_of(step.operands(),
                  [&](const Value *input) { return !input->getType()->isFPOrFPVectorTy() || contains(input); });
  }

  DenseSet<const Value *> known_;
};

/// Gives `number` if the two are equal or unordered.
Value *emit_bare(IRBuilder<> &builder, const Instruction &extreme, Value *other, Value *number) {
  const auto beats = is_call_of(&extreme, Intrinsic::minnum) ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT;
  return builder.CreateSelect(builder.CreateFCmp(beats, other, number), other, number);
}

Value *emit_any_nan(IRBuilder<> &builder, ArrayRef<Value *> values) {
  Value *any = nullptr;
  for (size_t index = 0; index < values.size(); index += 2) {
    Value *either = builder.CreateFCmpUNO(values[index], values[std::min(index + 1, values.size() - 1)]);
    any = any ? builder.CreateOr(any, either) : either;
  }
  // A lane that is off may be poison.
  any = builder.CreateFreeze(any);
  return any->getType()->isVectorTy() ? builder.CreateOrReduce(any) : any;
}

void screen(const ir::Run &run) {
  // With these numbers, so is one side of each extreme.
  SmallSetVector<Value *, 8> tested;
  const auto is_covered = [&](Value *input) {
    return tested.contains(input) || run.contains(dyn_cast<Instruction>(input));
  };
  for (Instruction *extreme : run)
    if (!is_covered(extreme->getOperand(0))) tested.insert(extreme->getOperand(0));
  constexpr size_t worth_a_branch = 4, worth_a_test = 2;
  if (run.size() < std::max(worth_a_branch, worth_a_test * tested.size())) return;

  IRBuilder<> test(run.back());
  DenseMap<Value *, Value *> bare;
  ir::add_short_cut(run, emit_any_nan(test, tested.getArrayRef()), [&](IRBuilder<> &builder, Instruction &extreme) {
    const auto input = [&](unsigned side) {
      return bare.lookup_or(extreme.getOperand(side), extreme.getOperand(side));
    };
    return bare[&extreme] = emit_bare(builder, extreme, input(1), input(0));
  });
}

} // namespace

void screen_extremes_for_nans(Function &function) {
  if (none_of(make_pointer_range(instructions(function)), is_extreme)) return;
  const Numbers numbers(function);
  const auto is_dear = [&](const Instruction &step) { return is_extreme(&step) && !numbers.side_of(step); };
  for_each(ir::find_runs(function, is_dear), screen);
}

void simplify_extremes(Function &function, bool has_mask_registers) {
  const auto extremes = to_vector(make_filter_range(make_pointer_range(instructions(function)), is_extreme));
  if (extremes.empty()) return;
  const Numbers numbers(function);
  const auto sides = to_vector(map_range(extremes, [&](const Instruction *step) { return numbers.side_of(*step); }));
  for (const auto [extreme, side] : zip(extremes, sides)) {
    if (!side && !(has_mask_registers && extreme->getType()->isVectorTy())) continue;
    IRBuilder<> builder(extreme);
    Value *number = extreme->getOperand(side.value_or(0)), *other = extreme->getOperand(1 - side.value_or(0));
    Value *result = emit_bare(builder, *extreme, other, number);
    // This way round, the blend becomes the instruction's mask.
    if (!side) result = builder.CreateSelect(builder.CreateFCmpORD(number, number), result, other);
    extreme->replaceAllUsesWith(result);
    extreme->eraseFromParent();
  }
}

} // namespace runnel::cpu
