#include "simd/widen/near_lanes.h"

#include "simd/item_function.h"
#include "simd/memory_class.h"
#include "simd/pages.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::simd {

bool suits_near_lanes(const ShapeAnalysis &shapes, const AccessGroup &group) {
  const Options &options = shapes.options();
  if (!options.thorough || !options.small_objects || !options.target.mask_registers || !options.target.permutes_words ||
      shapes.layout().lanes * 4 != line_bytes || group.kind < AccessGroup::Chunks)
    return false;
  const Instruction &access = group.anchor_access();
  const Type *type = getLoadStoreType(&access);
  return group.members.size() <= (isa<LoadInst>(access) ? 2 : 1) && !access.isVolatile() &&
         (type->isIntegerTy() || type->isFloatingPointTy()) && type->getScalarSizeInBits() <= 32 &&
         getLoadStoreAddressSpace(&access) != private_address_space &&
         !shapes.shape(getLoadStorePointerOperand(&access)).has_stride();
}

TwoLines::TwoLines(Tile &tile, const LaneAddresses &addresses, ArrayRef<int64_t> offsets, unsigned size, unsigned part)
    : tile_(tile), builder_(tile.builder) {
  Value *on = tile.part_mask(part), *low = addresses.low_halves(), *starts[2];
  for (const auto [side, lane] : enumerate(std::array{tile.first_on(on), tile.last_on(on)})) {
    Value *place =
        builder_.CreatePtrAdd(addresses.of_lane(lane), builder_.getInt64(side ? offsets.back() : offsets[0]));
    // As a number, so that nothing reasons from the bounds of the object.
    Value *line =
        builder_.CreateAnd(builder_.CreateFreeze(builder_.CreatePtrToInt(place, builder_.getInt64Ty())), -line_bytes);
    lines_[side] = builder_.CreateIntToPtr(line, place->getType());
    starts[side] = tile.splat(builder_.CreateTrunc(line, builder_.getInt32Ty()));
  }
  const auto each = [&](int64_t value) { return ConstantInt::getSigned(low->getType(), value); };
  Value *are_within = nullptr;
  for (const int64_t offset : offsets) {
    // A misaligned element is in neither line.
    Value *place = builder_.CreateAdd(low, each(offset));
    Value *line = builder_.CreateAnd(place, each(-line_bytes | static_cast<int>(size - 1)));
    Value *is_in_last = builder_.CreateICmpEQ(line, starts[1]);
    Value *is_within = builder_.CreateOr(builder_.CreateICmpEQ(line, starts[0]), is_in_last);
    are_within = are_within ? builder_.CreateAnd(are_within, is_within) : is_within;
    places_.push_back(builder_.CreateOr(builder_.CreateAnd(place, each(line_bytes - 1)),
                                        builder_.CreateSelect(is_in_last, each(line_bytes), each(0))));
  }
  hold_all_ = tile.holds_where_on(part, are_within);
  if (on) hold_all_ = builder_.CreateAnd(hold_all_, tile.any(on));
}

Values TwoLines::load(const Instruction &access) const {
  const auto load_line = [&](Value *line) {
    LoadInst *words = builder_.CreateAlignedLoad(tile_.wide(builder_.getInt32Ty()), line, Align(line_bytes));
    words->copyMetadata(access, {LLVMContext::MD_tbaa});
    return builder_.CreateFreeze(words);
  };
  Value *first = load_line(lines_[0]), *last = load_line(lines_[1]);
  const FunctionCallee pick = declare_permute(*builder_.GetInsertBlock()->getModule(), tile_.layout.lanes);
  const bool is_narrow = getLoadStoreType(&access)->getScalarSizeInBits() < 32;
  return to_vector<4>(map_range(places_, [&](Value *place) {
    Value *words = builder_.CreateCall(pick, {first, last, builder_.CreateLShr(place, 2)});
    return is_narrow ? builder_.CreateLShr(words, builder_.CreateAnd(builder_.CreateShl(place, 3), 24)) : words;
  }));
}

PackedRun::PackedRun(Tile &tile, const LaneAddresses &addresses, unsigned size, unsigned part)
    : builder_(tile.builder), on_(tile.part_mask(part)), start_(addresses.of_lane(tile.first_on(on_))) {
  Type *word = builder_.getInt32Ty();
  const unsigned lanes = tile.layout.lanes;
  start_ = builder_.CreateFreeze(start_);
  Value *expected =
      builder_.CreateAdd(tile.splat(builder_.CreatePtrToInt(start_, word)), lane_steps(word, lanes, size));
  Value *strays = builder_.CreateICmpNE(close_up(addresses.low_halves()), expected);
  if (on_) {
    Value *count = builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, builder_.CreateZExt(tile.mask_bits(on_), word));
    filled_ = builder_.CreateICmpULT(lane_steps(word, lanes, 1), tile.splat(count));
    strays = builder_.CreateAnd(strays, filled_);
  }
  holds_all_ = builder_.CreateNot(tile.any(strays));
}

Value *PackedRun::close_up(Value *words) const {
  if (!on_) return words;
  return builder_.CreateIntrinsic(Intrinsic::experimental_vector_compress, words->getType(),
                                  {words, on_, Constant::getNullValue(words->getType())});
}

void PackedRun::store(Value *elements, const Instruction &access) const {
  auto *type = cast<VectorType>(elements->getType());
  Type *bits = VectorType::getInteger(type), *words = bits->getWithNewBitWidth(32);
  Value *packed =
      builder_.CreateTrunc(close_up(builder_.CreateZExt(builder_.CreateBitCast(elements, bits), words)), bits);
  Instruction *store = filled_
                           ? static_cast<Instruction *>(builder_.CreateMaskedStore(packed, start_, Align(1), filled_))
                           : builder_.CreateAlignedStore(packed, start_, Align(1));
  store->copyMetadata(access, {LLVMContext::MD_tbaa});
}

} // namespace runnel::simd
