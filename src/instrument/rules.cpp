#include "instrument/rules.h"

using namespace llvm;

namespace runnel::check {

bool is_never(Value *condition) { return isa<Constant>(condition) && cast<Constant>(condition)->isNullValue(); }

Rules::Rules(Workshop &shop, Instruction &instruction)
    : shop_(shop), builder_(shop.builder), instruction_(instruction) {
  builder_.SetInsertPoint(&instruction);
}

void Rules::stand_after() {
  builder_.SetInsertPoint(instruction_.getNextNode());
  builder_.SetCurrentDebugLocation(instruction_.getDebugLoc());
}

Value *Rules::as_word(const Shown &shown, Value *is_broken) {
  Value *value = shown.value;
  if (const auto *vector = dyn_cast<FixedVectorType>(value->getType())) {
    value = builder_.CreateExtractElement(shown.value, vector->getNumElements() - 1);
    for (unsigned lane = vector->getNumElements() - 1; lane-- > 0;)
      value = builder_.CreateSelect(builder_.CreateExtractElement(is_broken, lane),
                                    builder_.CreateExtractElement(shown.value, lane), value);
  }
  if (shown.notation == Notation::Real)
    return builder_.CreateBitCast(builder_.CreateFPExt(value, builder_.getDoubleTy()), builder_.getInt64Ty());
  return builder_.CreateIntCast(value, builder_.getInt64Ty(), shown.notation == Notation::Signed);
}

void Rules::forbid(Value *is_broken, Rule rule, ArrayRef<Shown> values, Value *implied) {
  if (is_never(is_broken)) return;
  Value *in_any = is_broken;
  if (const auto *vector = dyn_cast<FixedVectorType>(is_broken->getType())) {
    is_broken = builder_.CreateFreeze(is_broken); // Padding is poison.
    in_any = builder_.getFalse();
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
      in_any = builder_.CreateOr(builder_.CreateExtractElement(is_broken, lane), in_any);
  }
  rule.number = shop_.rule_count++;
  if (shop_.screen && !is_contained(shop_.screen->counted_rules, rule.number)) return shop_.doubt(in_any, implied);
  Instruction *next = &*builder_.GetInsertPoint();
  shop_.enter_if(in_any, !shop_.screen);
  SmallVector<Value *> words(Rule::most_values + 1, builder_.getInt64(0));
  for (const auto [index, shown] : enumerate(values)) {
    words[index] = as_word(shown, is_broken);
    rule.notations[index] = shown.notation;
  }
  const uint32_t site = shop_.add_site(instruction_, {.action = Site::Action::Compute, .rule = std::move(rule)});
  words.insert(words.begin(), {builder_.getInt64(site), shop_.call_path(), shop_.global_item()});
  shop_.call_reporting_hook(rule_hook, builder_.getVoidTy(), words);
  builder_.SetInsertPoint(next);
  builder_.SetCurrentDebugLocation(instruction_.getDebugLoc());
}

Value *Rules::at_least_float(Value *real) {
  Type *type = real->getType();
  return type->getScalarType()->isHalfTy() ? builder_.CreateFPExt(real, type->getWithNewType(builder_.getFloatTy()))
                                           : real;
}

Value *Rules::exceeds(Value *real, double bound) {
  real = builder_.CreateUnaryIntrinsic(Intrinsic::fabs, at_least_float(real));
  return builder_.CreateFCmpUGT(real, ConstantFP::get(real->getType(), bound));
}

Value *Rules::is_not_finite(Value *real) {
  const bool is_double = real->getType()->getScalarType()->isDoubleTy();
  return exceeds(real, is_double ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max());
}

} // namespace runnel::check
