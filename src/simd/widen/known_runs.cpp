#include "simd/widen/known_runs.h"

#include "simd/item_function.h"
#include "simd/widen/shuffles.h"
#include "support/invariant.h"

#include <set>

using namespace llvm;

namespace runnel::simd {
namespace {

ListedOffsets offsets_by_lane(Tile &tile, const Instruction &call, unsigned part) {
  const ListedOffsets listed = listed_offsets(call);
  const auto id = [&](Param which, unsigned lane) {
    const auto *ids = dyn_cast<Constant>(tile.vector(param(*call.getFunction(), which), part));
    invariant(ids, "a region with listed offsets has code for each tile");
    return cast<ConstantInt>(ids->getAggregateElement(lane))->getZExtValue();
  };
  const unsigned along = tile.layout.column_dimension;
  ListedOffsets offsets;
  for (unsigned lane = 0; lane < tile.layout.lanes; ++lane) {
    const bool is_in_group = along == Layout::linear
                                 ? id(Param::Linear, lane) < listed.size()
                                 : id(id_param(along), lane) < tile.shapes.options().local_size[along];
    offsets.push_back(is_in_group ? listed[id(Param::Linear, lane)] : std::nullopt);
  }
  return offsets;
}

std::set<int64_t> distinct(ArrayRef<std::optional<int64_t>> shifts) {
  std::set<int64_t> found;
  for (const std::optional<int64_t> shift : shifts)
    if (shift) found.insert(*shift);
  return found;
}

Constant *mask_of(IRBuilder<> &builder, ArrayRef<std::optional<int64_t>> shifts, int64_t shift) {
  return ConstantVector::get(
      to_vector_of<Constant *>(map_range(shifts, [&](auto own) { return builder.getInt1(own == shift); })));
}

} // namespace

Value *listed_offsets_of_part(Tile &tile, const CallInst &call, unsigned part) {
  const ListedOffsets offsets = offsets_by_lane(tile, call, part);
  return ConstantDataVector::get(
      call.getContext(), to_vector_of<uint32_t>(map_range(offsets, [](auto offset) { return offset.value_or(0); })));
}

std::optional<KnownRuns> KnownRuns::of(Tile &tile, const AccessGroup &group, unsigned part) {
  const Instruction &access = group.anchor_access();
  const std::optional<ListedAddress> address = listed_address(access);
  const auto is_pointer = [](const Instruction *member) {
    return member && getLoadStoreType(member)->isPtrOrPtrVectorTy();
  };
  if (!address || (group.kind != AccessGroup::Contiguous && group.kind != AccessGroup::Interleaved) ||
      tile.shapes.shape(address->offset).stride <= 0 || any_of(group.members, is_pointer))
    return std::nullopt;
  KnownRuns runs(tile, group, *address, part);
  return distinct(runs.shifts_).size() * 2 <= tile.layout.lanes ? std::optional(runs) : std::nullopt;
}

KnownRuns::KnownRuns(Tile &tile, const AccessGroup &group, const ListedAddress &address, unsigned part)
    : tile_(tile), builder_(tile.builder), group_(group),
      base_(builder_.CreatePtrAdd(tile.scalar(address.base, part), builder_.getInt64(address.constant))),
      size_(address.offset->getDataLayout().getTypeStoreSize(getLoadStoreType(&group.anchor_access()))),
      stride_(tile.shapes.shape(address.offset).stride) {
  ListedOffsets all = listed_offsets(*address.offset);
  erase(all, std::nullopt);
  readable_from_ = min_element(all)->value_or(0) - group.anchor * size_;
  readable_to_ = max_element(all)->value_or(0) + static_cast<int64_t>(group.members.size() - group.anchor) * size_;

  const ListedOffsets offsets = offsets_by_lane(tile, *address.offset, part);
  for (const auto [lane, offset] : enumerate(offsets)) {
    // Of lanes with one address the first loads, and the last stores.
    const size_t source = isa<LoadInst>(group.anchor_access()) ? find(offsets, offset) - offsets.begin()
                                                               : offsets.rend() - find(reverse(offsets), offset) - 1;
    sources_.push_back(offset ? source : lane);
    shifts_.push_back(offset && source == lane ? std::optional(*offset - static_cast<int64_t>(lane) * stride_)
                                               : std::nullopt);
  }
}

FixedVectorType *KnownRuns::units_of(Type *type, int64_t bytes) const {
  const int64_t element = type->getScalarSizeInBits() / 8;
  const bool are_whole = stride_ % element == 0 && (bytes + group_.anchor * size_) % element == 0 &&
                         (size_ % element == 0 || group_.member_count() * size_ == stride_);
  return are_whole ? cast<FixedVectorType>(type)
                   : FixedVectorType::get(builder_.getInt8Ty(), element * element_count(type));
}

SmallVector<std::optional<int64_t>> KnownRuns::shifts_of(const FixedVectorType *units, int64_t bytes) const {
  SmallVector<std::optional<int64_t>> shifts;
  for (unsigned unit = 0; unit < units->getNumElements(); ++unit) {
    const size_t place = bytes + group_.anchor * size_ + unit * units->getScalarSizeInBits() / 8;
    const size_t lane = place / stride_, member = place % stride_ / size_;
    const bool is_accessed = lane < shifts_.size() && member < group_.members.size() && group_.members[member];
    shifts.push_back(is_accessed ? shifts_[lane] : std::nullopt);
  }
  return shifts;
}

Value *KnownRuns::address(int64_t bytes) const { return builder_.CreatePtrAdd(base_, builder_.getInt64(bytes)); }

Value *KnownRuns::annotate(Instruction *access) const {
  access->copyMetadata(group_.anchor_access(), {LLVMContext::MD_tbaa});
  return access;
}

Value *KnownRuns::load(Type *type, int64_t bytes) const {
  FixedVectorType *units = units_of(type, bytes);
  const SmallVector<std::optional<int64_t>> shifts = shifts_of(units, bytes);
  const auto length = static_cast<int64_t>(units->getPrimitiveSizeInBits() / 8);
  Value *const zeros = Constant::getNullValue(units), *blended = zeros;
  for (const int64_t shift : distinct(shifts)) {
    const int64_t start = bytes + shift;
    Value *run =
        builder_.CreateFreeze(start >= readable_from_ && start + length <= readable_to_
                                  ? annotate(builder_.CreateAlignedLoad(units, address(start), Align(1)))
                                  : annotate(builder_.CreateMaskedLoad(units, address(start), Align(1),
                                                                       mask_of(builder_, shifts, shift), zeros)));
    blended = blended == zeros ? run : builder_.CreateSelect(mask_of(builder_, shifts, shift), run, blended);
  }
  return builder_.CreateBitCast(blended, type);
}

Value *KnownRuns::with_repeats(Value *field) const {
  const unsigned count = element_count(field->getType()), each = count / sources_.size();
  return permute(builder_, field, nullptr, count,
                 [&](unsigned element) { return sources_[element / each] * each + element % each; });
}

void KnownRuns::store(Value *vector, int64_t bytes) const {
  FixedVectorType *units = units_of(vector->getType(), bytes);
  const SmallVector<std::optional<int64_t>> shifts = shifts_of(units, bytes);
  vector = builder_.CreateBitCast(builder_.CreateFreeze(vector), units);
  if (tile_.target.mask_registers) {
    for (const int64_t shift : distinct(shifts))
      annotate(builder_.CreateMaskedStore(vector, address(bytes + shift), Align(1), mask_of(builder_, shifts, shift)));
    return;
  }
  // Masked stores are slow there, or missing.
  for (unsigned first = 0, end = 0; first < shifts.size(); first = end) {
    const std::optional<int64_t> shift = shifts[first];
    while (end < shifts.size() && shifts[end] == shift) ++end;
    if (!shift) continue;
    Value *piece = permute(builder_, vector, nullptr, end - first, [&](unsigned unit) { return first + unit; });
    annotate(builder_.CreateAlignedStore(piece, address(bytes + *shift + first * units->getScalarSizeInBits() / 8),
                                         Align(1)));
  }
}

} // namespace runnel::simd
