// Vectors, arrays and structs as values.
#include "compiler/spirv/reader.h"

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;

uint64_t length_of(const Type *type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->isStructTy() ? type->getStructNumElements() : 0;
}

Value *part_of(Reader &reader, Value *whole, uint32_t index) {
  expect(index < length_of(whole->getType()), "the index {} is out of range", index);
  return whole->getType()->isVectorTy() ? reader.builder.CreateExtractElement(whole, index)
                                        : reader.builder.CreateExtractValue(whole, index);
}

Value *with_part(Reader &reader, Value *whole, Value *part, std::span<const uint32_t> path) {
  if (path.empty()) return part;
  if (path.size() > 1) part = with_part(reader, part_of(reader, whole, path[0]), part, path.subspan(1));
  expect(path[0] < length_of(whole->getType()) &&
             part->getType() == GetElementPtrInst::getTypeAtIndex(whole->getType(), path[0]),
         "the part does not fit at index {}", path[0]);
  return whole->getType()->isVectorTy() ? reader.builder.CreateInsertElement(whole, part, path[0])
                                        : reader.builder.CreateInsertValue(whole, part, path[0]);
}

Value *zeros(Type *type) {
  expect(type->isSized(), "its type has no size");
  return type->isTargetExtTy() ? PoisonValue::get(type) : Constant::getNullValue(type);
}

Value *construct(Reader &reader, const Instruction &in) {
  Value *whole = zeros(reader.type(in.type));
  uint32_t next = 0;
  const auto append = [&](Value *part) { whole = with_part(reader, whole, part, std::array{next++}); };
  for (const Id id : in.operands) {
    Value *part = reader.value(id);
    if (!whole->getType()->isVectorTy() || !part->getType()->isVectorTy())
      append(part);
    else
      for (uint32_t index = 0; index < length_of(part->getType()); ++index) append(part_of(reader, part, index));
  }
  expect(next == length_of(whole->getType()), "it has too few constituents");
  return whole;
}

Value *shuffle(Reader &reader, const Instruction &in) {
  Value *a = reader.vector(in[0]), *b = reader.vector(in[1]);
  const uint64_t first = length_of(a->getType()), both = first + length_of(b->getType());
  // A component that is left undefined takes any.
  const auto sources = to_vector(map_range(in.from(2), [&](uint32_t index) {
    return index == UINT32_MAX ? 0 : static_cast<int>(std::min<uint64_t>(index, both));
  }));
  Type *type = reader.type(in.type);
  expect(type->isVectorTy() && sources.size() == length_of(type) && !is_contained(sources, both),
         "its components do not fit its vectors");
  if (a->getType() == b->getType()) return reader.builder.CreateShuffleVector(a, b, sources);
  return reader.by_component(type, [&](Value *index) {
    const uint32_t source = sources[cast<ConstantInt>(index)->getZExtValue()];
    return source < first ? part_of(reader, a, source) : part_of(reader, b, source - first);
  });
}

/// Structs that match logically still differ in name.
Value *copy_logically(Reader &reader, Value *source, Type *type) {
  if (source->getType() == type) return source;
  constexpr uint64_t largest = 1 << 16;
  expect(type->isAggregateType() && type->isSized() && length_of(type) == length_of(source->getType()) &&
             reader.module.getDataLayout().getTypeAllocSize(type) <= largest && length_of(type) <= largest,
         "the types do not match, or are too large");
  Value *copy = zeros(type);
  for (uint32_t index = 0; index < length_of(type); ++index) {
    Value *part =
        copy_logically(reader, part_of(reader, source, index), GetElementPtrInst::getTypeAtIndex(type, index));
    copy = with_part(reader, copy, part, std::array{index});
  }
  return copy;
}

Value *dynamic_index(Reader &reader, Id id) { return reader.resize(reader.integers(id), reader.builder.getInt64Ty()); }

} // namespace

Result read_composite(Reader &reader, const Instruction &in) {
  switch (in.op) {
  case OpUndef: return zeros(reader.type(in.type));
  case OpCopyObject: return reader.value(in[0]);
  case OpCopyLogical: return copy_logically(reader, reader.value(in[0]), reader.type(in.type));
  case OpCompositeConstruct: return construct(reader, in);
  case OpCompositeInsert: return with_part(reader, reader.value(in[1]), reader.value(in[0]), in.from(2));
  case OpCompositeExtract: {
    Value *part = reader.value(in[0]);
    for (const uint32_t index : in.from(1)) part = part_of(reader, part, index);
    return part;
  }
  case OpVectorShuffle: return shuffle(reader, in);
  case OpVectorExtractDynamic: {
    Value *vector = reader.vector(in[0]);
    return reader.builder.CreateExtractElement(vector, dynamic_index(reader, in[1]));
  }
  case OpVectorInsertDynamic: {
    Value *vector = reader.vector(in[0]), *part = reader.value(in[1], vector->getType()->getScalarType());
    return reader.builder.CreateInsertElement(vector, part, dynamic_index(reader, in[2]));
  }
  default: return std::nullopt;
  }
}

} // namespace runnel::spirv
