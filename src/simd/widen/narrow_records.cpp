#include "simd/widen/narrow_records.h"

#include "simd/widen/shuffles.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Bytes move only within blocks of this size, which hold 4 words.
constexpr unsigned block = 16;

Type *integers(IRBuilder<> &builder, unsigned bits, unsigned count) {
  return FixedVectorType::get(builder.getIntNTy(bits), count);
}

} // namespace

Value *field_of_words(IRBuilder<> &builder, Value *words, Type *element, unsigned offset) {
  const unsigned lanes = element_count(words->getType());
  Value *low = builder.CreateLShr(words, uint64_t{offset} * 8);
  return builder.CreateBitCast(builder.CreateTrunc(low, integers(builder, element->getScalarSizeInBits(), lanes)),
                               wide_type(element, lanes));
}

Value *words_of_fields(IRBuilder<> &builder, ArrayRef<Value *> fields) {
  const unsigned lanes = element_count(fields[0]->getType()), bits = fields[0]->getType()->getScalarSizeInBits();
  Value *words = Constant::getNullValue(integers(builder, 32, lanes));
  for (const auto [index, field] : enumerate(fields)) {
    Value *low = builder.CreateBitCast(builder.CreateFreeze(field), integers(builder, bits, lanes));
    words = builder.CreateOr(builder.CreateShl(builder.CreateZExt(low, words->getType()), index * bits), words);
  }
  return words;
}

Value *load_record_words(IRBuilder<> &builder, LoadAt load, unsigned record_bytes, unsigned lanes) {
  Type *words = integers(builder, 32, lanes);
  if (record_bytes != 3) return builder.CreateZExt(load(integers(builder, 8 * record_bytes, lanes), 0), words);
  const auto excess = [&](unsigned first_lane) { return first_lane + 4 == lanes ? 4U : 0U; };
  Values blocks;
  for (unsigned lane = 0; lane < lanes; lane += 4)
    blocks.push_back(load(integers(builder, 32, 4), 3 * lane - excess(lane)));
  Value *bytes = builder.CreateBitCast(concatenateVectors(builder, blocks), integers(builder, 8, 4 * lanes));
  const auto source = [&](unsigned byte) {
    const unsigned start = byte / block * block;
    return byte % 4 == 3 ? 4 * lanes + byte : start + excess(start / 4) + byte % block / 4 * 3 + byte % 4;
  };
  return builder.CreateBitCast(permute(builder, bytes, Constant::getNullValue(bytes->getType()), 4 * lanes, source),
                               words);
}

Value *spread_records(IRBuilder<> &builder, Value *dense, unsigned record_bytes, unsigned lanes) {
  Type *words = integers(builder, 32, lanes);
  if (record_bytes != 3) {
    Type *records = integers(builder, 8 * record_bytes, element_count(dense->getType()) / record_bytes);
    return builder.CreateZExt(
        permute(builder, builder.CreateBitCast(dense, records), nullptr, lanes, [](unsigned lane) { return lane; }),
        words);
  }
  Value *blocks =
      permute(builder, builder.CreateBitCast(dense, integers(builder, 32, element_count(dense->getType()) / 4)),
              nullptr, lanes, [](unsigned word) { return word / 4 * 3 + std::min(word % 4, 2U); });
  Value *bytes = builder.CreateBitCast(blocks, integers(builder, 8, 4 * lanes));
  const auto source = [&](unsigned byte) { return byte % 4 == 3 ? 4 * lanes + byte : byte - byte % block / 4; };
  return builder.CreateBitCast(permute(builder, bytes, Constant::getNullValue(bytes->getType()), 4 * lanes, source),
                               words);
}

Value *close_up_records(IRBuilder<> &builder, Value *words, unsigned record_bytes) {
  const unsigned lanes = element_count(words->getType());
  if (record_bytes != 3) return builder.CreateTrunc(words, integers(builder, 8 * record_bytes, lanes));
  Value *bytes = builder.CreateBitCast(words, integers(builder, 8, 4 * lanes));
  bytes = permute(builder, bytes, nullptr, 4 * lanes, [&](unsigned byte) {
    const unsigned place = byte % block;
    return place < 12 ? int(byte - place + place / 3 * 4 + place % 3) : -1;
  });
  return permute(builder, builder.CreateBitCast(bytes, words->getType()), nullptr, lanes / 4 * 3,
                 [](unsigned word) { return word / 3 * 4 + word % 3; });
}

Value *as_lane_words(IRBuilder<> &builder, Value *wide, unsigned lanes) {
  const unsigned count = element_count(wide->getType()) / lanes, bits = wide->getType()->getScalarSizeInBits();
  if (count < 2 || bits < 8 || (count * bits != 16 && count * bits != 32)) return nullptr;
  // The padding of a 3-vector is poison, which must not spread to the word that it shares.
  return builder.CreateBitCast(builder.CreateFreeze(wide), integers(builder, count * bits, lanes));
}

} // namespace runnel::simd
