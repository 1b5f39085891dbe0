#include "simd/widen/lane_addresses.h"

#include "simd/group_function.h"
#include "simd/widen/per_lane.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include <numeric>

using namespace llvm;

namespace runnel::simd {

LaneAddresses::LaneAddresses(Tile &tile, const Instruction &access, unsigned part)
    : tile_(tile), access_(access), pointer_(getLoadStorePointerOperand(&access)), part_(part) {
  IRBuilder<> &builder = tile_.builder;
  const Shape shape = tile_.shapes.shape(pointer_);
  if (shape.is_strided()) {
    base_ = tile_.scalar(pointer_, part_);
    indices_ = lane_steps(builder.getInt32Ty(), tile_.layout.lanes, shape.stride);
    return;
  }
  if (tile_.shapes.options().small_objects) split_into_base_and_indices();
  if (!base_) indices_ = builder.CreatePtrToInt(tile_.vector(pointer_, part_), tile_.wide(builder.getInt64Ty()));
  if (shape.kind == Shape::Likely) indices_ = builder.CreateFreeze(indices_);
}

/// Whether it already is a signed 32-bit index with a scale that an address can have.
static bool is_machine_index(const Value *index, int64_t scale) {
  const auto *extension = dyn_cast<CastInst>(index);
  if (!isa_and_nonnull<SExtInst, ZExtInst>(extension) || 8 % scale != 0) return false;
  const unsigned bits = extension->getSrcTy()->getIntegerBitWidth();
  return bits < 32 || (bits == 32 && (isa<SExtInst>(extension) || extension->hasNonNeg()));
}

/// A step that is in bounds stays inside a small object, so two of them cannot leave 32 bits.
void LaneAddresses::split_into_base_and_indices() {
  IRBuilder<> &builder = tile_.builder;
  const auto is_flat = [&](const Value *value) { return tile_.shapes.shape(value).is_flat(); };
  SmallVector<const GetElementPtrInst *> steps;
  SmallVector<std::pair<const Value *, int64_t>> terms;
  bool in_bounds = true;
  const Value *root = pointer_;
  for (; !is_flat(root); root = steps.back()->getPointerOperand()) {
    const auto *step = dyn_cast<GetElementPtrInst>(root);
    if (!step) return;
    for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
      if (is_flat(index.getOperand())) continue;
      if (step->getFunction()->hasFnAttribute(whole_indices_attribute) &&
          !isa<SExtInst, ZExtInst>(index.getOperand()) &&
          ComputeMaxSignificantBits(index.getOperand(), step->getDataLayout()) > 32)
        return;
      in_bounds &= step->isInBounds();
      terms.emplace_back(index.getOperand(), index.getSequentialElementStride(step->getDataLayout()));
    }
    steps.push_back(step);
  }
  if (terms.empty() || terms.size() > 2 ||
      (!in_bounds && (terms.size() > 1 || !is_machine_index(terms[0].first, terms[0].second))))
    return;

  base_ = tile_.scalar(root, part_);
  for (const GetElementPtrInst *step : reverse(steps)) {
    Instruction *copy = emit_copy(tile_, *step, [&](const Use &use) -> Value * {
      if (use.getOperandNo() == 0) return base_;
      return is_flat(use) ? tile_.scalar(use, part_) : Constant::getNullValue(use->getType());
    });
    copy->dropPoisonGeneratingFlags();
    base_ = copy;
  }
  scale_ = 8;
  for (const auto &[index, size] : terms) scale_ = std::gcd(scale_, size);
  Type *words = tile_.wide(builder.getInt32Ty());
  for (const auto &[index, size] : terms) {
    const bool is_extended = isa<SExtInst, ZExtInst>(index);
    Value *term = tile_.vector(is_extended ? cast<CastInst>(index)->getOperand(0) : index, part_);
    term = builder.CreateIntCast(term, words, !isa<ZExtInst>(index));
    if (size != scale_) term = builder.CreateMul(term, ConstantInt::get(words, static_cast<uint32_t>(size / scale_)));
    indices_ = indices_ ? builder.CreateAdd(indices_, term) : term;
  }
}

static Value *address_at(IRBuilder<> &builder, Value *base, Value *index, int64_t scale) {
  Value *wide = builder.CreateSExt(index, index->getType()->getWithNewBitWidth(64));
  return builder.CreateGEP(builder.getIntNTy(scale * 8), base, wide);
}

Value *LaneAddresses::pointers(int64_t bytes) const {
  IRBuilder<> &builder = tile_.builder;
  if (base_) return address_at(builder, builder.CreatePtrAdd(base_, builder.getInt64(bytes)), indices_, scale_);
  return builder.CreateIntToPtr(builder.CreateAdd(indices_, ConstantInt::getSigned(indices_->getType(), bytes)),
                                tile_.wide(pointer_->getType()));
}

Values LaneAddresses::safe_pointers(int64_t bytes) const {
  IRBuilder<> &builder = tile_.builder;
  Values lanes;
  if (base_ && tile_.mask.empty()) {
    Value *moved = builder.CreatePtrAdd(base_, builder.getInt64(bytes));
    for (unsigned lane = 0; lane < tile_.layout.lanes; ++lane)
      lanes.push_back(address_at(builder, moved, builder.CreateExtractElement(indices_, lane), scale_));
    return lanes;
  }
  Value *all = pointers(bytes);
  if (!tile_.mask.empty())
    all = tile_.where_on(part_, all, tile_.splat(tile_.spare_address(access_, pointer_->getType())));
  for (unsigned lane = 0; lane < tile_.layout.lanes; ++lane) lanes.push_back(builder.CreateExtractElement(all, lane));
  return lanes;
}

std::pair<Value *, Value *> LaneAddresses::enclosing_words(int64_t bytes) const {
  IRBuilder<> &builder = tile_.builder;
  Type *words = tile_.wide(builder.getInt32Ty());
  Value *offsets = nullptr, *rounded = nullptr;
  if (base_) {
    Value *start = builder.CreateAdd(builder.CreatePtrToInt(base_, builder.getInt64Ty()), builder.getInt64(bytes));
    Value *excess = tile_.splat(builder.CreateTrunc(builder.CreateAnd(start, 3), builder.getInt32Ty()));
    offsets = builder.CreateAdd(builder.CreateMul(indices_, ConstantInt::get(words, scale_)), excess);
    Value *aligned = builder.CreateIntToPtr(builder.CreateAnd(start, ~uint64_t{3}), pointer_->getType());
    rounded = address_at(builder, aligned, builder.CreateAShr(offsets, 2), 4);
  } else {
    Value *addresses = builder.CreatePtrToInt(pointers(bytes), indices_->getType());
    offsets = builder.CreateTrunc(addresses, words);
    rounded = builder.CreateIntToPtr(builder.CreateAnd(addresses, ~uint64_t{3}), tile_.wide(pointer_->getType()));
  }
  return {rounded, builder.CreateShl(builder.CreateAnd(offsets, 3), 3)};
}

Value *LaneAddresses::first() const {
  if (tile_.shapes.shape(pointer_).is_strided()) return base_;
  IRBuilder<> &builder = tile_.builder;
  Value *index = builder.CreateExtractElement(indices_, uint64_t{0});
  return base_ ? address_at(builder, base_, index, scale_) : builder.CreateIntToPtr(index, pointer_->getType());
}

Value *LaneAddresses::has_stride(int64_t stride) const {
  if (tile_.shapes.shape(pointer_).is_strided()) return nullptr;
  IRBuilder<> &builder = tile_.builder;
  if (stride % scale_ != 0) return builder.getFalse();
  Value *expected =
      builder.CreateAdd(tile_.splat(builder.CreateExtractElement(indices_, uint64_t{0})),
                        lane_steps(indices_->getType()->getScalarType(), tile_.layout.lanes, stride / scale_));
  return tile_.holds_where_on(part_, builder.CreateICmpEQ(indices_, expected));
}

} // namespace runnel::simd
