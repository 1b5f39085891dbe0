#include "targets/cpu/excess_precision.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace runnel::cpu {
namespace {

bool is_half(const Value *value) { return value->getType()->getScalarType()->isHalfTy(); }

bool is_float(const Value *value) { return value->getType()->getScalarType()->isFloatTy(); }

Type *floats_like(const Value *value) {
  return value->getType()->getWithNewType(Type::getFloatTy(value->getContext()));
}

/// The library's own arithmetic has no flags. A conversion with no fence is what fix_semantics() makes of `mad`.
bool may_skip_rounding(const Instruction &step) {
  if (!is_half(&step)) return false;
  if (isa<FPTruncInst>(step)) return match(step.getOperand(0), m_Intrinsic<Intrinsic::fma>());
  return isa<BinaryOperator>(step) && step.hasAllowReassoc();
}

/// Not what joins it with other components, which may be any bits: a conversion changes those of a signalling NaN.
bool passes_it_on(const User *user) {
  if (isa<ShuffleVectorInst>(user)) return isa<UndefValue>(user->getOperand(1));
  return isa<PHINode, SelectInst, FreezeInst, UnaryOperator, ExtractElementInst>(user) ||
         (isa<FPExtInst>(user) && is_float(user));
}

Value *convert_where_made(Value *value, Type *type, Function &function) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (auto *step = dyn_cast<Instruction>(value)) builder.SetInsertPoint(*step->getInsertionPointAfterDef());
  return builder.CreateFPCast(value, type);
}

bool rounds_to_half(const Value *step) { return isa<FPTruncInst>(step) && is_half(step); }

void drop_fences(Function &function) {
  for (Instruction &fence : make_early_inc_range(instructions(function)))
    if (match(&fence, m_Intrinsic<Intrinsic::arithmetic_fence>()) && all_of(fence.users(), rounds_to_half)) {
      fence.replaceAllUsesWith(fence.getOperand(0));
      fence.eraseFromParent();
    }
}

} // namespace

void fence_conversions_to_half(Function &function) {
  for (Instruction &step : instructions(function))
    if (Value *real = rounds_to_half(&step) ? step.getOperand(0) : nullptr)
      step.setOperand(0, IRBuilder<>(&step).CreateArithmeticFence(real, real->getType()));
}

void keep_halves_in_floats(Function &function) {
  SetVector<Instruction *> widened;
  for (Instruction &step : instructions(function))
    if (may_skip_rounding(step)) widened.insert(&step);
  for (size_t next = 0; next < widened.size(); ++next)
    for (User *user : widened[next]->users())
      if (is_half(widened[next]) && passes_it_on(user)) widened.insert(cast<Instruction>(user));

  for (Instruction *step : widened) {
    if (!is_half(step)) continue;
    const auto needs_half = [&](const Use &use) { return !widened.contains(cast<Instruction>(use.getUser())); };
    const SmallVector<Use *> uses(make_pointer_range(make_filter_range(step->uses(), needs_half)));
    Type *halves = step->getType();
    step->mutateType(floats_like(step));
    Value *rounded = uses.empty() ? nullptr : convert_where_made(step, halves, function);
    for (Use *use : uses) use->set(rounded);
  }
  DenseMap<Value *, Value *> extended;
  for (Instruction *step : widened)
    for (Use &input : step->operands()) {
      if (!is_half(input)) continue;
      Value *&wide = extended[input];
      if (!wide) wide = convert_where_made(input, floats_like(input), function);
      input.set(wide);
    }
  for (Instruction *step : widened)
    if (isa<CastInst>(step)) {
      step->replaceAllUsesWith(step->getOperand(0));
      step->eraseFromParent();
    }
  drop_fences(function);
}

} // namespace runnel::cpu
