#include "simd/widen/window.h"

#include "simd/item_function.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::simd {

Window::Window(Tile &tile, const LaneAddresses &addresses, int64_t start, unsigned length, unsigned part)
    : tile_(tile), builder_(tile.builder), addresses_(addresses), start_(start), length_(length),
      distances_(addresses.distances_from_first()) {
  Value *room = ConstantInt::get(distances_.last->getType(), (2 * tile.target.vector_bytes - length) / distances_.unit);
  Value *between = builder_.CreateICmpULE(distances_.each, tile.splat(distances_.last));
  if (Value *on = tile.part_mask(part)) between = builder_.CreateAnd(between, on);
  holds_all_ = builder_.CreateAnd({tile.all(between), distances_.rises, builder_.CreateICmpULE(distances_.last, room)});
}

Values Window::load(const Instruction &access) const {
  Type *words = tile_.wide(builder_.getInt32Ty());
  const auto in_bytes = [&](Value *distance) {
    Value *low = builder_.CreateTrunc(distance, distance->getType()->getWithNewBitWidth(32));
    return builder_.CreateMul(low, ConstantInt::get(low->getType(), distances_.unit));
  };
  // Nothing is read past the last lane's bytes.
  const unsigned size = tile_.target.vector_bytes, unit = distances_.unit % 4 == 0 && length_ % 4 == 0 ? 4 : 1;
  Type *element = builder_.getIntNTy(8 * unit), *units = FixedVectorType::get(element, size / unit);
  Value *end = builder_.CreateVectorSplat(
      size / unit,
      builder_.CreateTrunc(builder_.CreateAdd(in_bytes(distances_.last), builder_.getInt32(length_)), element));
  Value *halves[2];
  for (unsigned half = 0; half < 2; ++half) {
    Value *places =
        builder_.CreateAdd(lane_steps(element, size / unit, unit), ConstantInt::get(units, uint64_t{half} * size));
    Value *address = builder_.CreatePtrAdd(addresses_.first(), builder_.getInt64(start_ + int64_t{half} * size));
    CallInst *load = builder_.CreateMaskedLoad(units, address, Align(1), builder_.CreateICmpULT(places, end),
                                               Constant::getNullValue(units));
    load->copyMetadata(access, {LLVMContext::MD_tbaa});
    halves[half] = builder_.CreateBitCast(builder_.CreateFreeze(load), words);
  }

  const FunctionCallee pick = declare_permute(*builder_.GetInsertBlock()->getModule(), tile_.layout.lanes);
  Value *offsets = in_bytes(distances_.each), *indices = builder_.CreateLShr(offsets, 2),
        *shifts = builder_.CreateShl(offsets, 3);
  const auto word = [&](unsigned ahead) {
    return builder_.CreateCall(pick,
                               {halves[0], halves[1], builder_.CreateAdd(indices, ConstantInt::get(words, ahead))});
  };
  Values loaded;
  for (unsigned ahead = 0; 4 * ahead < length_; ++ahead) {
    const bool may_straddle = distances_.unit % 4 != 0 && length_ - 4 * ahead > static_cast<unsigned>(distances_.unit);
    loaded.push_back(may_straddle
                         ? builder_.CreateIntrinsic(words, Intrinsic::fshr, {word(ahead + 1), word(ahead), shifts})
                         : builder_.CreateLShr(word(ahead), builder_.CreateAnd(shifts, 24)));
  }
  return loaded;
}

} // namespace runnel::simd
