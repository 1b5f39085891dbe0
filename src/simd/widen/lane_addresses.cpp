#include "simd/widen/lane_addresses.h"

#include "simd/analysis/small_objects.h"
#include "simd/widen/per_lane.h"
#include "support/invariant.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include <numeric>

using namespace llvm;

namespace runnel::simd {

LaneAddresses::LaneAddresses(Tile &tile, const Instruction &access, unsigned part)
    : tile_(tile), access_(access), pointer_(access.getOperand(isa<StoreInst>(access))), part_(part) {
  IRBuilder<> &builder = tile_.builder;
  const Shape shape = tile_.shapes.shape(pointer_);
  if (shape.is_strided()) {
    base_ = tile_.scalar(pointer_, part_);
    indices_ = lane_steps(builder.getInt32Ty(), tile_.layout.lanes, shape.stride);
    return;
  }
  split_into_base_and_indices();
  if (!base_) indices_ = builder.CreatePtrToInt(tile_.vector(pointer_, part_), tile_.wide(builder.getInt64Ty()));
  if (shape.kind == Shape::Likely) indices_ = builder.CreateFreeze(indices_);
}

namespace {

/// A variable index of a GEP, or a constant one that goes far.
struct Term {
  const Use *index;
  int64_t size;

  /// Of the bytes that it adds, the sign among them.
  unsigned bits() const {
    const DataLayout &data = cast<Instruction>(index->getUser())->getDataLayout();
    return ComputeMaxSignificantBits(*index, data) + Log2_64_Ceil(size);
  }
  bool is_near() const { return bits() <= Log2_64(near_bytes); }

  /// Whether it already is a signed 32-bit index with a scale that an address can have.
  bool is_machine_index() const {
    const auto *extension = dyn_cast<CastInst>(*index);
    return isa_and_nonnull<SExtInst, ZExtInst>(extension) && 8 % size == 0 && extension->getSrcTy()->isIntegerTy(32) &&
           (isa<SExtInst>(extension) || extension->hasNonNeg());
  }
};

/// An address as GEPs on a pointer that all lanes share.
struct Chain {
  const Value *root;
  SmallVector<const GetElementPtrInst *> steps;
  SmallVector<Term> varying, far; ///< The latter are the same in all lanes.

  Chain(const Value *address, const ShapeAnalysis &shapes) : root(address) {
    for (; isa<GetElementPtrInst>(root); root = steps.back()->getPointerOperand()) {
      const auto *step = cast<GetElementPtrInst>(root);
      auto type = gep_type_begin(step);
      for (const Use *index = step->idx_begin(); index != step->idx_end(); ++index, ++type) {
        if (type.isStruct()) continue;
        const Term term{index, static_cast<int64_t>(type.getSequentialElementStride(step->getDataLayout()))};
        if (term.size == 0) continue;
        if (!shapes.shape(*index).is_flat())
          varying.push_back(term);
        else if (!term.is_near())
          far.push_back(term);
      }
      steps.push_back(step);
    }
  }
};

} // namespace

/// The indices must be exact in 32 bits. They are if they are short, and if their base is near a small object.
void LaneAddresses::split_into_base_and_indices() {
  constexpr size_t most_steps = 8;
  const Chain chain(pointer_, tile_.shapes);
  if (!tile_.shapes.shape(chain.root).is_flat() || chain.varying.empty() || chain.steps.size() > most_steps) return;
  SmallVector<Term> terms = chain.varying;
  const DataLayout &data = access_.getDataLayout();
  // Narrow elements are gathered by offsets in bytes, and a test of the stride must not wrap.
  const bool is_as_written = terms.size() == 1 && terms[0].is_machine_index() &&
                             data.getTypeStoreSize(access_.getAccessType()) >= 4 &&
                             tile_.shapes.shape(pointer_).kind != Shape::Likely;
  if (!is_as_written && !all_of(terms, std::mem_fn(&Term::is_near))) {
    if (!tile_.shapes.options().small_objects) return;
    if (!all_of(chain.steps, std::mem_fn(&GetElementPtrInst::isInBounds))) {
      if (!is_object_pointer(chain.root, data)) return;
      append_range(terms, chain.far);
    }
    if (any_of(terms, [&](const Term &term) { return must_stay_whole(*access_.getFunction(), **term.index); })) return;
  }

  IRBuilder<> &builder = tile_.builder;
  base_ = tile_.scalar(chain.root, part_);
  for (const GetElementPtrInst *step : reverse(chain.steps)) {
    Instruction *copy = emit_copy(tile_, *step, [&](const Use &use) -> Value * {
      if (use.getOperandNo() == 0) return base_;
      const bool is_term = any_of(terms, [&](const Term &term) { return term.index == &use; });
      return is_term || !tile_.shapes.shape(use).is_flat() ? Constant::getNullValue(use->getType())
                                                           : tile_.scalar(use, part_);
    });
    copy->dropPoisonGeneratingFlags();
    base_ = copy;
  }
  scale_ = 8;
  for (const Term &term : terms) scale_ = std::gcd(scale_, term.size);
  Type *words = tile_.wide(builder.getInt32Ty());
  for (const auto &[use, size] : terms) {
    const Value *index = *use;
    Value *term = tile_.vector(isa<SExtInst, ZExtInst>(index) ? cast<CastInst>(index)->getOperand(0) : index, part_);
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

std::pair<LaneAddresses, Value *> LaneAddresses::enclosing_words(int64_t bytes, unsigned size) const {
  IRBuilder<> &builder = tile_.builder;
  Type *words = tile_.wide(builder.getInt32Ty());
  // An element that straddles two aligned words ends its own, which stays within those two.
  const auto excess_of = [&](Value *offsets) {
    Value *excess = builder.CreateAnd(offsets, 3);
    return size == 1 ? excess
                     : builder.CreateBinaryIntrinsic(Intrinsic::umin, excess, ConstantInt::get(words, 4 - size));
  };
  LaneAddresses enclosing = *this;
  Value *excess = nullptr;
  if (base_) {
    enclosing.base_ = builder.CreatePtrAdd(base_, builder.getInt64(bytes));
    enclosing.indices_ = builder.CreateMul(indices_, ConstantInt::get(words, std::exchange(enclosing.scale_, 1)));
    Value *low_bits = tile_.splat(builder.CreatePtrToInt(enclosing.base_, builder.getInt32Ty()));
    excess = excess_of(builder.CreateAdd(enclosing.indices_, low_bits));
  } else {
    enclosing.indices_ = builder.CreateAdd(indices_, ConstantInt::getSigned(indices_->getType(), bytes));
    excess = excess_of(builder.CreateTrunc(enclosing.indices_, words));
  }
  enclosing.indices_ = builder.CreateSub(enclosing.indices_, builder.CreateZExt(excess, indices_->getType()));
  return {enclosing, builder.CreateShl(excess, 3)};
}

Value *LaneAddresses::address_of(Value *index) const {
  IRBuilder<> &builder = tile_.builder;
  return base_ ? address_at(builder, base_, index, scale_) : builder.CreateIntToPtr(index, pointer_->getType());
}

Value *LaneAddresses::first() const {
  if (tile_.shapes.shape(pointer_).is_strided()) return base_;
  return of_lane(tile_.builder.getInt64(0));
}

Value *LaneAddresses::of_lane(Value *lane) const {
  return address_of(tile_.builder.CreateExtractElement(indices_, lane));
}

Value *LaneAddresses::low_halves() const {
  IRBuilder<> &builder = tile_.builder;
  Type *words = tile_.wide(builder.getInt32Ty());
  Value *start = tile_.splat(builder.CreatePtrToInt(base_, builder.getInt32Ty()));
  return builder.CreateFreeze(builder.CreateAdd(start, builder.CreateMul(indices_, ConstantInt::get(words, scale_))));
}

Value *LaneAddresses::has_stride(int64_t stride) const {
  if (tile_.shapes.shape(pointer_).is_strided()) return nullptr;
  return stride % scale_ ? tile_.builder.getFalse() : tile_.holds_where_on(part_, run_through(0, stride).lanes);
}

LaneAddresses::Distances LaneAddresses::distances_from_first() const {
  IRBuilder<> &builder = tile_.builder;
  Value *indices = builder.CreateFreeze(indices_), *first = builder.CreateExtractElement(indices, uint64_t{0});
  Value *last = builder.CreateExtractElement(indices, tile_.layout.lanes - 1);
  return {builder.CreateSub(indices, tile_.splat(first)), builder.CreateSub(last, first),
          builder.CreateICmpSLE(first, last), scale_};
}

LaneAddresses::Run LaneAddresses::run_through(unsigned lane, int64_t stride) const {
  IRBuilder<> &builder = tile_.builder;
  invariant(tile_.shapes.shape(pointer_).kind == Shape::Likely, "only a likely stride is tested");
  if (stride % scale_) return {first(), Constant::getNullValue(tile_.wide(builder.getInt1Ty()))};
  Type *type = indices_->getType()->getScalarType();
  const int64_t step = stride / scale_;
  Value *index = builder.CreateExtractElement(indices_, lane);
  if (lane) index = builder.CreateSub(index, ConstantInt::getSigned(type, lane * step));
  Value *expected = builder.CreateAdd(tile_.splat(index), lane_steps(type, tile_.layout.lanes, step));
  return {address_of(index), builder.CreateICmpEQ(indices_, expected)};
}

} // namespace runnel::simd
