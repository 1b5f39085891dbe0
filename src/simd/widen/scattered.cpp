#include "simd/widen/scattered.h"

#include "ir/helpers.h"
#include "simd/item_function.h"
#include "simd/widen/narrow_records.h"
#include "simd/widen/shuffles.h"
#include "support/invariant.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Lanes beyond the group's edge have places of their own in the tile's private memory, and so need no mask there.
bool needs_no_mask(const Tile &tile, const AccessGroup &group) {
  const Instruction &access = group.anchor_access();
  const Value *address = getLoadStorePointerOperand(&access);
  const Shape shape = tile.shapes.shape(address);
  return group.kind == AccessGroup::Contiguous && shape.is_strided() && !shape.by_column && !shape.by_row &&
         !ir::is_helper(*access.getFunction()) &&
         getUnderlyingObject(address) == param(*access.getFunction(), Param::TileMemory) &&
         tile.shapes.plan().mask_owner(tile.shapes.order().index(access.getParent())) == 0;
}

} // namespace

ScatteredAccess::ScatteredAccess(Tile &tile, const AccessGroup &group, unsigned part)
    : tile_(tile), builder_(tile.builder), group_(group), anchor_(group.anchor_access()), part_(part),
      mask_(needs_no_mask(tile, group) ? nullptr : tile.part_mask(part)), lanes_(tile.layout.lanes),
      element_(getLoadStoreType(&anchor_)), size_(anchor_.getDataLayout().getTypeStoreSize(element_)),
      alignment_(std::min(getLoadStoreAlignment(&anchor_), Align(MinAlign(size_, 16)))),
      shape_(tile.shapes.shape(getLoadStorePointerOperand(&anchor_))), addresses_(tile, anchor_, part) {
  for (const Instruction *member : group.members)
    invariant(!member || (is_plain_access(*member) && member->getOpcode() == anchor_.getOpcode() &&
                          member->getParent() == anchor_.getParent()),
              "a group holds plain loads, or plain stores, of one block");
  if (group.members.size() > 1 && element_->isPointerTy()) element_ = builder_.getInt64Ty();
}

Value *ScatteredAccess::plain_load(Type *type, Value *address) const {
  return annotate(builder_.CreateAlignedLoad(type, address, alignment_, anchor_.isVolatile()));
}

void ScatteredAccess::plain_store(Value *value, Value *address) const {
  annotate(builder_.CreateAlignedStore(value, address, alignment_, anchor_.isVolatile()));
}

/// Whether each lane can move the group's elements as one short vector.
bool ScatteredAccess::fits_chunk() const {
  const size_t count = group_.members.size();
  return count > 1 && PowerOf2Ceil(count) <= lanes_ && count * size_ <= 64 &&
         (isa<LoadInst>(anchor_) || group_.member_count() == count);
}

Values ScatteredAccess::load_anywhere() {
  if (fits_chunk()) return suits_words() ? load_chunks_as_words() : load_chunks(element_, group_.members.size());
  Values fields;
  for (const auto [index, member] : enumerate(group_.members))
    fields.push_back(member ? gather(bytes_from_anchor(index)) : nullptr);
  return fields;
}

void ScatteredAccess::store_anywhere(const Values &fields) {
  if (fits_chunk()) return store_chunks(fields);
  for (const auto [index, member] : enumerate(group_.members))
    if (member) scatter(fields[index], bytes_from_anchor(index));
}

Values ScatteredAccess::load_chunks(Type *element, unsigned count) const {
  const unsigned length = PowerOf2Ceil(count);
  const Values pointers = addresses_.safe_pointers(bytes_from_anchor(0));
  Values vectors;
  for (unsigned first = 0; first < length; ++first) {
    Values chunks;
    for (unsigned lane = first; lane < lanes_; lane += length)
      chunks.push_back(permute(builder_, plain_load(FixedVectorType::get(element, count), pointers[lane]), nullptr,
                               length, [&](unsigned index) { return index < count ? int(index) : -1; }));
    vectors.push_back(chunks.size() == 1 ? chunks[0] : concatenateVectors(builder_, chunks));
  }
  return deinterleave(builder_, vectors, length);
}

/// The last word overlaps the one before it, so that nothing past the chunk is read.
Values ScatteredAccess::load_chunks_as_words() const {
  const int64_t length = static_cast<int64_t>(group_.members.size()) * size_, piece = std::min<int64_t>(length, 4);
  Values fields(group_.members.size());
  const Values whole = length % 4 == 0 && length >= 12 ? load_chunks(builder_.getInt32Ty(), length / 4) : Values();
  for (int64_t first = 0; first < length; first += 4) {
    const int64_t start = std::min(first, length - piece);
    Value *words = whole.empty() ? nullptr : whole[first / 4];
    for (int64_t at = first; at < start + piece; at += size_) {
      if (!group_.members[at / size_]) continue;
      if (!words) words = gather_words(bytes_from_anchor(0) + start, piece);
      fields[at / size_] = field_of_words(builder_, words, element_, at - start);
    }
  }
  return fields;
}

/// Words whose low bytes are the `size` at each address.
Value *ScatteredAccess::gather_words(int64_t bytes, unsigned size) const {
  Type *word = builder_.getInt32Ty();
  if (has_gather() && (size == 3 || !tile_.target.slowed_gather)) return gather_instruction(bytes, size);
  Values lanes;
  if (size != 3) {
    for (Value *pointer : addresses_.safe_pointers(bytes))
      lanes.push_back(builder_.CreateZExt(plain_load(builder_.getIntNTy(8 * size), pointer), word));
    return join_lanes(builder_, lanes);
  }
  const auto [words, shifts] = addresses_.enclosing_words(bytes, size);
  for (Value *pointer : words.safe_pointers(0))
    lanes.push_back(annotate(builder_.CreateAlignedLoad(word, pointer, Align(1))));
  return builder_.CreateLShr(builder_.CreateFreeze(join_lanes(builder_, lanes)), shifts);
}

Value *ScatteredAccess::gather_instruction(int64_t bytes, unsigned size) const {
  Type *type = tile_.wide(builder_.getInt32Ty());
  if (size == 4) return annotate(builder_.CreateMaskedGather(type, addresses_.pointers(bytes), Align(1), mask_));
  const auto [words, shifts] = addresses_.enclosing_words(bytes, size);
  return builder_.CreateLShr(annotate(builder_.CreateMaskedGather(type, words.pointers(), Align(1), mask_)), shifts);
}

bool ScatteredAccess::has_gather() const {
  return tile_.target.fast_gather && lanes_ >= tile_.target.costs.memory.fewest_gathered && !element_->isVectorTy() &&
         !loads_lane_by_lane(anchor_, tile_.shapes);
}

void ScatteredAccess::store_chunks(Values fields) const {
  const unsigned count = group_.members.size(), length = PowerOf2Ceil(count);
  fields.resize(length, PoisonValue::get(fields[0]->getType()));
  const Values vectors = interleave(builder_, fields, length);
  for (const auto [lane, pointer] : enumerate(addresses_.safe_pointers(bytes_from_anchor(0)))) {
    const unsigned start = lane / length * length;
    plain_store(
        permute(builder_, vectors[lane % length], nullptr, count, [&](unsigned index) { return start + index; }),
        pointer);
  }
}

Value *ScatteredAccess::gather(int64_t bytes) const {
  Type *type = tile_.wide(element_);
  if (has_gather())
    return size_ >= 4 ? annotate(builder_.CreateMaskedGather(type, addresses_.pointers(bytes), alignment_, mask_))
                      : field_of_words(builder_, gather_instruction(bytes, size_), element_, 0);
  Values lanes;
  for (Value *pointer : addresses_.safe_pointers(bytes)) lanes.push_back(plain_load(element_, pointer));
  return join_lanes(builder_, lanes);
}

void ScatteredAccess::scatter(Value *value, int64_t bytes) const {
  if (tile_.target.mask_registers && lanes_ >= tile_.target.costs.memory.fewest_gathered && size_ >= 4 &&
      !element_->isVectorTy()) {
    const auto emit = [&] {
      return annotate(builder_.CreateMaskedScatter(value, addresses_.pointers(bytes), alignment_, mask_)), Values();
    };
    // It takes as long with no lane on, and the block runs if any part has one.
    tile_.fast_or_slow(mask_ && tile_.layout.parts() > 1 ? tile_.any(mask_) : nullptr, emit, [] { return Values(); });
    return;
  }
  for (const auto [lane, pointer] : enumerate(addresses_.safe_pointers(bytes)))
    plain_store(extract_lane(builder_, value, element_, builder_.getInt32(lane)), pointer);
}

} // namespace runnel::simd
