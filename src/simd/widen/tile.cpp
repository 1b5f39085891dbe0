#include "simd/widen/tile.h"

#include "support/invariant.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::simd {

SmallVector<unsigned> Tile::distinct_parts(Shape shape) const {
  SmallVector<unsigned> parts;
  for (unsigned part = 0; part < layout.parts(); ++part)
    if ((shape.by_column || layout.column_of(part) == 0) && (shape.by_row || layout.row_of(part) == 0))
      parts.push_back(part);
  return parts;
}

void Tile::set(const Value &original, unsigned part, Value *value) {
  Values &parts = values_[&original];
  if (parts.size() <= part) parts.resize(part + 1);
  parts[part] = value;
}

void Tile::define(const Value &original, function_ref<Value *(unsigned)> compute) {
  for (const unsigned part : distinct_parts(shapes.shape(&original))) set(original, part, compute(part));
}

Value *Tile::stored(const Value *original, Shape shape, unsigned part) const {
  if (!isa<Instruction, Argument>(original)) return const_cast<Value *>(original);
  const unsigned column = shape.by_column ? layout.column_of(part) : 0, row = shape.by_row ? layout.row_of(part) : 0;
  const unsigned place = row * layout.columns + column;
  const auto parts = values_.find(original);
  invariant(parts != values_.end() && place < parts->second.size(), "a value is widened before its users");
  return parts->second[place];
}

Value *Tile::scalar(const Value *original, unsigned part) {
  const Shape shape = shapes.shape(original);
  invariant(shape.is_strided(), "only a strided value is known by its first lane");
  Value *first = stored(original, shape, part);
  const int64_t distance = shape.by_column ? 0 : shape.stride * layout.lanes * layout.column_of(part);
  if (distance == 0) return first;
  Value *amount = builder.getInt64(distance);
  return first->getType()->isPointerTy()
             ? builder.CreatePtrAdd(first, amount)
             : builder.CreateAdd(first, builder.CreateSExtOrTrunc(amount, first->getType()));
}

Value *Tile::vector(const Value *original, unsigned part) {
  const Shape shape = shapes.shape(original);
  Value *first = stored(original, shape, part);
  if (!shape.is_strided()) return first;
  if (shape.stride == 0) return splat(first);
  // The parts of a row share one broadcast, and differ in the constant.
  const bool is_pointer = first->getType()->isPointerTy();
  Type *integer = is_pointer ? builder.getInt64Ty() : first->getType();
  const int64_t distance = shape.by_column ? 0 : shape.stride * layout.lanes * layout.column_of(part);
  Value *steps = builder.CreateAdd(lane_steps(integer, layout.lanes, shape.stride),
                                   splat(builder.CreateSExtOrTrunc(builder.getInt64(distance), integer)));
  return is_pointer ? builder.CreatePtrAdd(first, steps) : builder.CreateAdd(splat(first), steps);
}

Value *Tile::where_on(unsigned part, Value *value, Value *otherwise) const {
  return mask.empty() ? value : blend(builder, mask[part], value, otherwise);
}

Value *Tile::holds_where_on(unsigned part, Value *flags) const {
  return all(where_on(part, flags, Constant::getAllOnesValue(flags->getType())));
}

Value *Tile::mask_bits(Value *flags) const { return builder.CreateBitCast(flags, builder.getIntNTy(layout.lanes)); }

Value *Tile::first_on(Value *on) const {
  if (!on) return builder.getInt64(0);
  Value *bits =
      builder.CreateOr(builder.CreateZExt(mask_bits(on), builder.getInt64Ty()), uint64_t{1} << (layout.lanes - 1));
  return builder.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder.getTrue());
}

Value *Tile::last_on(Value *on) const {
  if (!on) return builder.getInt64(layout.lanes - 1);
  Value *bits = builder.CreateOr(builder.CreateZExt(mask_bits(on), builder.getInt64Ty()), 1);
  return builder.CreateXor(builder.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, builder.getTrue()), 63);
}

BasicBlock *Tile::new_block(const Twine &name) const {
  return BasicBlock::Create(builder.getContext(), name, builder.GetInsertBlock()->getParent());
}

AllocaInst *Tile::new_variable(Type *type) const {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

// A group of accesses may begin before its anchor.
constexpr unsigned spare_before = 64, spare_bytes = spare_before + Tile::spare_length;

Value *Tile::scratch() {
  if (!scratch_) {
    scratch_ = new_variable(ArrayType::get(builder.getInt8Ty(), spare_bytes));
    scratch_->setAlignment(Align(16));
  }
  return scratch_;
}

Value *Tile::zeros() const {
  Module &module = *builder.GetInsertBlock()->getModule();
  Type *type = ArrayType::get(builder.getInt8Ty(), spare_bytes);
  return module.getOrInsertGlobal("spare.zeros", type, [&] {
    auto *zeros = new GlobalVariable(module, type, true, GlobalValue::PrivateLinkage, Constant::getNullValue(type),
                                     "spare.zeros");
    zeros->setAlignment(Align(64));
    return zeros;
  });
}

Value *Tile::spare_address(const Instruction &access, Type *pointer) {
  // Stray bits tend to be subnormal numbers, on which arithmetic is many times slower.
  Value *middle = builder.CreatePtrAdd(isa<LoadInst>(access) ? zeros() : scratch(), builder.getInt64(spare_before));
  // Opaque, so that nothing reasons from its contents.
  return builder.CreateIntToPtr(builder.CreateFreeze(builder.CreatePtrToInt(middle, builder.getInt64Ty())), pointer);
}

Values Tile::fast_or_slow(Value *condition, function_ref<Values()> fast, function_ref<Values()> slow) {
  if (!condition) return fast();
  BasicBlock *fast_block = new_block("fast"), *slow_block = new_block("slow"), *merge = new_block("merge");
  builder.CreateCondBr(condition, fast_block, slow_block, MDBuilder(builder.getContext()).createBranchWeights(30, 1));
  const auto emit = [&](BasicBlock *&block, function_ref<Values()> body) {
    builder.SetInsertPoint(block);
    Values results = body();
    block = builder.CreateBr(merge)->getParent();
    return results;
  };
  Values results = emit(fast_block, fast);
  const Values others = emit(slow_block, slow);
  builder.SetInsertPoint(merge);
  for (auto [result, other] : zip(results, others)) {
    if (!other) result = nullptr;
    if (!result) continue;
    PHINode *phi = builder.CreatePHI(result->getType(), 2);
    phi->addIncoming(result, fast_block);
    phi->addIncoming(other, slow_block);
    result = phi;
  }
  return results;
}

} // namespace runnel::simd
