#include "simd/widen/tables.h"

#include "simd/item_function.h"
#include "simd/widen/shuffles.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::simd {
namespace {

Value *byte_offsets(Tile &tile, const AddressForm &offset, unsigned part) {
  IRBuilder<> &builder = tile.builder;
  Type *words = tile.wide(builder.getInt32Ty());
  const auto constant = [&](uint64_t value) { return ConstantInt::get(words, static_cast<uint32_t>(value)); };
  Value *sum = constant(offset.constant);
  for (const auto &[term, scale] : offset.terms) {
    Value *index = builder.CreateFreeze(tile.vector(term.first, part));
    index = builder.CreateIntCast(index, words, term.second != AddressForm::Unsigned);
    sum = builder.CreateAdd(sum, builder.CreateMul(index, constant(scale)));
  }
  return sum;
}

Values read_table(Tile &tile, const Instruction &load, const SmallTable &table) {
  IRBuilder<> &builder = tile.builder;
  const unsigned step = tile.target.vector_bytes;
  Type *words = tile.wide(builder.getInt32Ty());
  Values registers;
  for (uint64_t at = 0; at < table.size; at += step) {
    const unsigned bytes = std::min<uint64_t>(step, table.size - at);
    Value *address = builder.CreatePtrAdd(tile.scalar(table.object), builder.getInt64(table.start + at));
    LoadInst *piece = builder.CreateAlignedLoad(
        bytes == step ? words : FixedVectorType::get(builder.getInt8Ty(), bytes), address, Align(1));
    piece->copyMetadata(load, {LLVMContext::MD_tbaa});
    Value *whole = piece;
    // Unless it is frozen, the padding would poison the word that it shares.
    if (bytes < step)
      whole = builder.CreateFreeze(
          permute(builder, piece, nullptr, step, [&](unsigned i) { return i < bytes ? int(i) : -1; }));
    registers.push_back(builder.CreateBitCast(whole, words));
  }
  return registers;
}

/// Halves the number of candidates by one bit of the indices. An odd one out is right wherever the index is.
Values pair_off(const Values &candidates, function_ref<Value *(Value *, Value *)> choose) {
  Values chosen;
  for (size_t i = 0; i < candidates.size(); i += 2)
    chosen.push_back(choose(candidates[i], candidates[std::min(i + 1, candidates.size() - 1)]));
  return chosen;
}

} // namespace

Value *is_within(Tile &tile, const Instruction &load, const SmallTable &table, unsigned part) {
  if (!table.is_tested) return nullptr;
  Value *offsets = byte_offsets(tile, table.offset, part);
  const uint64_t last = table.size - load.getType()->getScalarSizeInBits() / 8;
  return tile.holds_where_on(part, tile.builder.CreateICmpULE(offsets, ConstantInt::get(offsets->getType(), last)));
}

Value *look_up(Tile &tile, const Instruction &load, const SmallTable &table, unsigned part) {
  IRBuilder<> &builder = tile.builder;
  Value *offsets = byte_offsets(tile, table.offset, part), *indices = builder.CreateLShr(offsets, 2);
  const FunctionCallee pick = declare_permute(*builder.GetInsertBlock()->getModule(), tile.layout.lanes);
  Values words = pair_off(read_table(tile, load, table),
                          [&](Value *low, Value *high) { return builder.CreateCall(pick, {low, high, indices}); });
  for (unsigned bit = 2 * tile.layout.lanes; words.size() > 1; bit *= 2) {
    Value *is_high = builder.CreateIsNotNull(builder.CreateAnd(indices, bit));
    words = pair_off(words, [&](Value *low, Value *high) { return builder.CreateSelect(is_high, high, low); });
  }
  const unsigned bits = load.getType()->getScalarSizeInBits();
  Value *found =
      bits < 32 ? builder.CreateLShr(words[0], builder.CreateShl(builder.CreateAnd(offsets, 3), 3)) : words[0];
  return builder.CreateBitCast(builder.CreateTrunc(found, tile.wide(builder.getIntNTy(bits))),
                               tile.wide(load.getType()));
}

} // namespace runnel::simd
