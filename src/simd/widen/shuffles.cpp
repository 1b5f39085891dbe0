#include "simd/widen/shuffles.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace runnel::simd {

static unsigned length_of(const Value *vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

Value *permute(IRBuilder<> &builder, Value *first, Value *second, unsigned length, function_ref<int(unsigned)> source) {
  SmallVector<int, 16> sources;
  for (unsigned lane = 0; lane < length; ++lane) sources.push_back(source(lane));
  return builder.CreateShuffleVector(first, second ? second : PoisonValue::get(first->getType()), sources);
}

Values deinterleave(IRBuilder<> &builder, const Values &vectors, unsigned block) {
  const unsigned count = vectors.size(), lanes = length_of(vectors[0]);
  if (count == 1) return vectors;
  Values fields(count);
  if (count % 2 != 0) {
    Value *all = concatenateVectors(builder, vectors);
    for (unsigned field = 0; field < count; ++field)
      fields[field] = permute(builder, all, nullptr, lanes, [&](unsigned lane) { return lane * count + field; });
    return fields;
  }
  for (const unsigned parity : {0, 1}) {
    Values half;
    for (unsigned pair = 0; pair < count; pair += 2)
      half.push_back(permute(builder, vectors[pair], vectors[pair + 1], lanes, [&](unsigned lane) {
        const unsigned source = lane % block * 2 + parity;
        return lane / block * block + source % block + source / block * lanes;
      }));
    for (const auto [index, field] : enumerate(deinterleave(builder, half, block))) fields[index * 2 + parity] = field;
  }
  return fields;
}

Values interleave(IRBuilder<> &builder, const Values &fields, unsigned block) {
  const unsigned count = fields.size(), lanes = length_of(fields[0]);
  if (count == 1) return fields;
  Values vectors;
  if (count % 2 != 0) {
    Value *all = concatenateVectors(builder, fields);
    for (unsigned first = 0; first < count * lanes; first += lanes)
      vectors.push_back(permute(builder, all, nullptr, lanes, [&](unsigned lane) {
        return (first + lane) % count * lanes + (first + lane) / count;
      }));
    return vectors;
  }
  Values halves[2];
  for (const auto [index, field] : enumerate(fields)) halves[index % 2].push_back(field);
  const Values even = interleave(builder, halves[0], block), odd = interleave(builder, halves[1], block);
  for (unsigned pair = 0; pair < count / 2; ++pair)
    for (const unsigned start : {0U, block / 2})
      vectors.push_back(permute(builder, even[pair], odd[pair], lanes, [&](unsigned lane) {
        return lane / block * block + start + lane % block / 2 + lane % 2 * lanes;
      }));
  return vectors;
}

} // namespace runnel::simd
