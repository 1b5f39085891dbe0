#include "simd/widen/wide_types.h"

using namespace llvm;

namespace runnel::simd {
namespace {

bool is_composite(const Type *type) { return type->isVectorTy() || type->isAggregateType(); }

unsigned member_count(const Type *type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

Type *member_type(const Type *type, unsigned index) { return type->getContainedType(type->isStructTy() ? index : 0); }

Value *member(IRBuilder<> &builder, Value *value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index)
                                        : builder.CreateExtractValue(value, index);
}

Value *compose(IRBuilder<> &builder, Type *type, function_ref<Value *(unsigned)> make_member) {
  Value *result = PoisonValue::get(type);
  for (unsigned index = 0; index < member_count(type); ++index)
    result = type->isVectorTy() ? builder.CreateInsertElement(result, make_member(index), index)
                                : builder.CreateInsertValue(result, make_member(index), index);
  return result;
}

} // namespace

Type *wide_type(Type *type, unsigned lanes) {
  if (!is_composite(type)) return FixedVectorType::get(type, lanes);
  if (!type->isStructTy()) return ArrayType::get(wide_type(member_type(type, 0), lanes), member_count(type));
  SmallVector<Type *> members;
  for (Type *field : type->subtypes()) members.push_back(wide_type(field, lanes));
  return StructType::get(type->getContext(), members);
}

Value *broadcast(IRBuilder<> &builder, Value *value, unsigned lanes) {
  if (!is_composite(value->getType())) return builder.CreateVectorSplat(lanes, value);
  return compose(builder, wide_type(value->getType(), lanes),
                 [&](unsigned index) { return broadcast(builder, member(builder, value, index), lanes); });
}

Value *extract_lane(IRBuilder<> &builder, Value *wide, Type *type, Value *lane) {
  if (!is_composite(type)) return builder.CreateExtractElement(wide, lane);
  return compose(builder, type, [&](unsigned index) {
    return extract_lane(builder, member(builder, wide, index), member_type(type, index), lane);
  });
}

Value *insert_lane(IRBuilder<> &builder, Value *wide, Value *value, Value *lane) {
  if (!is_composite(value->getType())) return builder.CreateInsertElement(wide, value, lane);
  return compose(builder, wide->getType(), [&](unsigned index) {
    Value *lanes = member(builder, wide, index);
    return insert_lane(builder, lanes, member(builder, value, index), lane);
  });
}

Value *blend(IRBuilder<> &builder, Value *condition, Value *chosen, Value *other) {
  if (!chosen->getType()->isAggregateType()) return builder.CreateSelect(condition, chosen, other);
  return compose(builder, chosen->getType(), [&](unsigned index) {
    Value *first = member(builder, chosen, index);
    return blend(builder, condition, first, member(builder, other, index));
  });
}

Constant *lane_steps(Type *integer, unsigned lanes, int64_t step) {
  SmallVector<Constant *, 16> steps;
  for (unsigned lane = 0; lane < lanes; ++lane)
    steps.push_back(ConstantInt::get(integer, APInt(64, lane * step, true).sextOrTrunc(integer->getIntegerBitWidth())));
  return ConstantVector::get(steps);
}

} // namespace runnel::simd
