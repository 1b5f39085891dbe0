#include "targets/cpu/excess_precision.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

bool is_half(const Value *value) { return value->getType()->getScalarType()->isHalfTy(); }

bool is_float(const Value *value) { return value->getType()->getScalarType()->isFloatTy(); }

Type *floats_like(const Value *value) {
  return value->getType()->getWithNewType(Type::getFloatTy(value->getContext()));
}

/// What fix_semantics() makes of `mad` on halves.
bool is_widened_multiply_add(const Value *value) {
  const auto *call = dyn_cast<IntrinsicInst>(value);
  return call && call->getIntrinsicID() == Intrinsic::fma && is_float(call) &&
         all_of(call->args(), [](const Value *input) { return isa<FPExtInst, Constant>(input); });
}

/// The library's own arithmetic has no flags, and a program's own conversions still round.
bool may_skip_rounding(const Instruction &step) {
  if (!is_half(&step)) return false;
  if (isa<FPTruncInst>(step)) return is_widened_multiply_add(step.getOperand(0));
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

} // namespace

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
}

} // namespace runnel::cpu
