#include "simd/widen/memory.h"

#include "simd/item_function.h"
#include "simd/memory_class.h"
#include "simd/pages.h"
#include "simd/transform/interior.h"
#include "simd/transform/prefetch.h"
#include "simd/widen/arithmetic.h"
#include "simd/widen/known_runs.h"
#include "simd/widen/narrow_records.h"
#include "simd/widen/near_lanes.h"
#include "simd/widen/per_lane.h"
#include "simd/widen/piece_access.h"
#include "simd/widen/scattered.h"
#include "simd/widen/shuffles.h"
#include "simd/widen/tables.h"
#include "simd/widen/two_runs.h"
#include "simd/widen/window.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Takes the short cuts that lanes at regular distances allow.
class PartAccess : ScatteredAccess {
public:
  using ScatteredAccess::ScatteredAccess;

  /// `parts` has the one that each member belongs to.
  void load(ArrayRef<unsigned> parts) {
    const Values fields = load_fields();
    for (const auto [index, member] : enumerate(group_.members))
      if (member)
        tile_.set(*member, parts[index], builder_.CreateBitOrPointerCast(fields[index], tile_.wide(member->getType())));
  }

  void store(ArrayRef<unsigned> parts) {
    Values fields(group_.record_length, PoisonValue::get(tile_.wide(element_)));
    for (const auto [index, member] : enumerate(group_.members))
      if (member) fields[index] = reinterpret(tile_.vector(member->getOperand(0), parts[index]));
    if (const std::optional<KnownRuns> runs = KnownRuns::of(tile_, group_, part_))
      return store_known_runs(*runs, fields);
    if (group_.kind == AccessGroup::Patterned) return store_pieces(fields);
    const auto general = [&] {
      const auto anywhere = [&] { return store_anywhere(fields), Values(); };
      if (tests_near_lanes()) {
        const PackedRun run(tile_, addresses_, size_, part_);
        return tile_.fast_or_slow(run.holds_all(), [&] { return run.store(fields[0], anchor_), Values(); }, anywhere);
      }
      if (group_.kind != AccessGroup::Contiguous || !may_form_two_runs(tile_, anchor_)) return anywhere();
      const TwoRuns runs(tile_, addresses_, shape_.stride, part_);
      return tile_.fast_or_slow(runs.hold_all(), [&] { return runs.store(fields[0]), Values(); }, anywhere);
    };
    if (group_.kind == AccessGroup::Contiguous)
      tile_.fast_or_slow(
          addresses_.has_stride(shape_.stride), [&] { return store_contiguous(fields[0]), Values(); }, general);
    else if (group_.kind == AccessGroup::Interleaved)
      tile_.fast_or_slow(
          stores_records_under_mask() ? both(addresses_.has_stride(shape_.stride), tile_.any(mask_))
                                      : both(addresses_.has_stride(shape_.stride), mask_ ? tile_.all(mask_) : nullptr),
          [&] { return store_records(fields), Values(); }, general);
    else
      general();
  }

private:
  bool tests_near_lanes() const {
    return tile_.shapes.options().adds(Strategy::NearLanes) && addresses_.share_base() &&
           suits_near_lanes(tile_.shapes, group_);
  }

  Value *reinterpret(Value *field) const {
    if (field->getType()->isPtrOrPtrVectorTy() && !element_->isPointerTy())
      field = builder_.CreatePtrToInt(field, tile_.wide(builder_.getInt64Ty()));
    return builder_.CreateBitCast(field, tile_.wide(element_));
  }

  Value *load_for_all_lanes(Type *type, Value *address) const {
    return mask_ ? builder_.CreateFreeze(plain_load(type, address)) : plain_load(type, address);
  }
  Value *from_first(int64_t bytes) const { return builder_.CreatePtrAdd(addresses_.first(), builder_.getInt64(bytes)); }

  /// A null condition is true.
  Value *both(Value *a, Value *b) const { return a && b ? builder_.CreateLogicalAnd(b, a) : a ? a : b; }

  /// Whether all lanes' bytes from `start` on can be read: those of lanes that are off lie in the page of one that is
  /// on.
  Value *is_readable(Value *start, int64_t bytes) const {
    if (!mask_) return nullptr;
    // LLVM takes an access that is larger than a variable for one that misses it.
    SmallVector<const Value *> objects;
    getUnderlyingObjects(getLoadStorePointerOperand(&anchor_), objects, nullptr, 0);
    if (any_of(objects, IsaPred<GlobalVariable>)) return tile_.all(mask_);
    Value *in_one_page = lies_in_one_page(builder_, start, bytes);
    return builder_.CreateOr(builder_.CreateAnd(in_one_page, tile_.any(mask_)), tile_.all(mask_));
  }

  Values load_fields() {
    if (group_.kind == AccessGroup::Table) return load_from_table(*small_table_of(anchor_, tile_.shapes));
    if (const std::optional<KnownRuns> runs = KnownRuns::of(tile_, group_, part_)) return load_known_runs(*runs);
    if (group_.kind == AccessGroup::Patterned) return load_pieces();
    if (group_.kind == AccessGroup::Window) return load_window();
    const auto general = [&] { return load_out_of_line(); };
    if (group_.kind == AccessGroup::Contiguous)
      return tile_.fast_or_slow(
          addresses_.has_stride(shape_.stride), [&] { return Values{load_contiguous()}; }, general);
    if (group_.kind == AccessGroup::Interleaved)
      return tile_.fast_or_slow(
          both(addresses_.has_stride(shape_.stride), is_readable(in_records(0), record_bytes() * lanes_)),
          [&] {
            fetch_next_groups();
            return load_records([&](Type *type, int64_t bytes) { return load_for_all_lanes(type, in_records(bytes)); });
          },
          general);
    if (shape_.kind != Shape::Likely || shape_.stride != 0) return general();
    Value *same = addresses_.has_stride(0);
    return tile_.fast_or_slow(
        mask_ ? builder_.CreateAnd(same, tile_.any(mask_)) : same, [&] { return load_once(); }, general);
  }

  Values load_from_table(const SmallTable &table) {
    return tile_.fast_or_slow(
        is_within(tile_, anchor_, table, part_), [&] { return Values{look_up(tile_, anchor_, table, part_)}; },
        [&] { return load_anywhere(); });
  }

  Values load_pieces() {
    const PieceAccess pieces(tile_, group_, part_);
    return tile_.fast_or_slow(
        is_readable(pieces.start(), pieces.bytes()), [&] { return pieces.load(element_); },
        [&] { return load_anywhere(); });
  }

  void store_pieces(const Values &fields) {
    const PieceAccess pieces(tile_, group_, part_);
    if (!mask_ || tile_.target.mask_registers) return pieces.store(fields, mask_);
    tile_.fast_or_slow(
        tile_.all(mask_), [&] { return pieces.store(fields, nullptr), Values(); },
        [&] { return store_anywhere(fields), Values(); });
  }

  Values load_window() {
    const Window window(tile_, addresses_, bytes_from_anchor(0), group_.members.size() * size_, part_);
    const auto from_window = [&] {
      const Values words = window.load(anchor_);
      Values fields;
      for (int64_t at = 0; fields.size() < group_.members.size(); at += size_)
        fields.push_back(field_of_words(builder_, words[at / 4], element_, at % 4));
      return fields;
    };
    return tile_.fast_or_slow(window.holds_all(), from_window, [&] { return load_anywhere(); });
  }

  Values load_known_runs(const KnownRuns &runs) const {
    fetch_next_groups();
    const auto load = [&](Type *type, int64_t bytes) { return runs.load(type, bytes_from_anchor(0) + bytes); };
    Values fields =
        group_.kind == AccessGroup::Contiguous ? Values{load(tile_.wide(element_), 0)}
        : has_word_records()
            ? fields_of_bytes(load(FixedVectorType::get(builder_.getInt8Ty(), PowerOf2Ceil(shape_.stride) * lanes_), 0))
            : load_records(load);
    for (Value *&field : fields) field = runs.with_repeats(field);
    return fields;
  }

  void store_known_runs(const KnownRuns &runs, const Values &fields) const {
    if (group_.kind == AccessGroup::Contiguous) return runs.store(fields[0], 0);
    if (has_word_records() && group_.member_count() == group_.record_length)
      return runs.store(close_up_records(builder_, words_of_fields(builder_, fields), shape_.stride),
                        bytes_from_anchor(0));
    for (const auto [index, vector] : enumerate(interleave(builder_, fields, lanes_)))
      runs.store(vector, bytes_from_anchor(index * lanes_));
  }

  Values load_near_lanes() {
    const SmallVector<int64_t> offsets(
        map_range(seq(group_.members.size()), [&](int64_t member) { return bytes_from_anchor(member); }));
    const TwoLines lines(tile_, addresses_, offsets, size_, part_);
    const auto from_lines = [&] {
      Values fields = lines.load(anchor_);
      for (Value *&field : fields) field = field_of_words(builder_, field, element_, 0);
      return fields;
    };
    return tile_.fast_or_slow(lines.hold_all(), from_lines, [&] { return load_anywhere(); });
  }

  Values load_out_of_line() {
    if (tests_near_lanes()) return load_near_lanes();
    const bool is_dense =
        group_.kind == AccessGroup::Contiguous || (group_.kind == AccessGroup::Interleaved && has_word_records());
    if (!is_dense || !may_form_two_runs(tile_, anchor_)) return load_anywhere();
    const TwoRuns runs(tile_, addresses_, shape_.stride, part_);
    return tile_.fast_or_slow(runs.hold_all(), [&] { return load_runs(runs); }, [&] { return load_anywhere(); });
  }

  Values load_runs(const TwoRuns &runs) const {
    if (group_.kind == AccessGroup::Contiguous) return {runs.load(tile_.wide(element_), 0)};
    return fields_of_bytes(
        runs.load(FixedVectorType::get(builder_.getInt8Ty(), shape_.stride * lanes_), bytes_from_anchor(0)));
  }

  Values load_once() const {
    Values fields;
    for (unsigned index = 0; index < group_.members.size(); ++index)
      fields.push_back(tile_.splat(plain_load(element_, from_first(bytes_from_anchor(index)))));
    return fields;
  }

  Value *in_memory_order(Value *vector) const {
    return vector && shape_.stride < 0 ? builder_.CreateVectorReverse(vector) : vector;
  }
  Values each_in_memory_order(Values fields) const {
    for (Value *&field : fields) field = in_memory_order(field);
    return fields;
  }
  Value *element_mask() const { return spread_mask(builder_, in_memory_order(mask_), masked_type()); }
  /// Before AVX-512 only whole words can be masked, and each narrower element would take a branch.
  Type *masked_type() const {
    const bool as_words = element_->isVectorTy() && element_->getScalarSizeInBits() < 32 && size_ % 4 == 0;
    return as_words ? FixedVectorType::get(builder_.getInt32Ty(), lanes_ * size_ / 4) : tile_.wide(element_);
  }
  Value *lowest_address() const { return from_first(std::min<int64_t>(shape_.stride, 0) * (lanes_ - 1)); }
  int64_t record_bytes() const { return group_.record_length * size_; }
  /// From the first member of the lowest record.
  Value *in_records(int64_t bytes) const {
    return builder_.CreatePtrAdd(lowest_address(), builder_.getInt64(bytes_from_anchor(0) + bytes));
  }

  /// A tall group reads more rows than the processor follows, and the groups after it go on along them. Where the
  /// stride is certain, add_prefetches() sees that.
  void fetch_next_groups() const {
    const Options &options = tile_.shapes.options();
    const Costs::Processor &processor = tile_.target.costs.processor;
    if (!options.thorough || shape_.stride <= 0 || getLoadStoreAddressSpace(&anchor_) != global_address_space ||
        options.local_size[1] < processor.tall_group ||
        (shape_.kind != Shape::Likely && !rests_on_interior(*getLoadStorePointerOperand(&anchor_))))
      return;
    for (int64_t done = 0; done < shape_.stride * lanes_; done += line_bytes)
      emit_prefetch(builder_,
                    from_first(done + std::max<int64_t>(2 * options.local_size[0] * shape_.stride, 2 * line_bytes)));
  }

  Value *load_contiguous() {
    fetch_next_groups();
    Type *type = tile_.wide(element_);
    Value *address = lowest_address();
    const auto whole = [&] { return Values{load_for_all_lanes(type, address)}; };
    const auto masked = [&] {
      return Values{builder_.CreateBitCast(
          annotate(builder_.CreateMaskedLoad(masked_type(), address, alignment_, element_mask())), type)};
    };
    const bool masks_are_cheap = tile_.target.mask_registers || (size_ >= 4 && tile_.target.vector_bytes >= 32);
    if (mask_ && masks_are_cheap) return in_memory_order(masked()[0]);
    return in_memory_order(tile_.fast_or_slow(is_readable(address, size_ * lanes_), whole, masked)[0]);
  }

  void store_contiguous(Value *value) {
    Value *address = lowest_address();
    value = in_memory_order(value);
    const auto masked = [&] {
      // A padding element may be poison, which must not spread to the word that it shares.
      Value *stored = masked_type() == value->getType()
                          ? value
                          : builder_.CreateBitCast(builder_.CreateFreeze(value), masked_type());
      annotate(builder_.CreateMaskedStore(stored, address, alignment_, element_mask()));
      return Values();
    };
    if (mask_ && tile_.target.mask_registers)
      masked();
    else if (mask_ && may_rewrite())
      blend_into(builder_.CreateSelect(tile_.any(mask_), address, tile_.spare_address(anchor_, address->getType())),
                 mask_, value);
    else
      tile_.fast_or_slow(
          mask_ ? tile_.all(mask_) : nullptr, [&] { return plain_store(value, address), Values(); }, masked);
  }

  /// Whether the elements of lanes that are off may be stored again, as no other thread can reach them.
  bool may_rewrite() const {
    return is_contained({local_address_space, private_address_space}, getLoadStoreAddressSpace(&anchor_)) &&
           shape_.stride > 0 && !anchor_.isVolatile() && !element_->isPointerTy() && size_ * lanes_ <= 128;
  }

  /// With no class, as the rest may lie in a neighbouring object.
  void blend_into(Value *address, Value *mask, Value *value) const {
    Value *old = builder_.CreateAlignedLoad(value->getType(), address, alignment_);
    builder_.CreateAlignedStore(blend(builder_, mask, value, old), address, alignment_);
  }

  bool has_word_records() const {
    return suits_words() && group_.record_length * size_ <= 4 && group_.members.size() == group_.record_length;
  }

  Values fields_of_words(Value *words) const {
    return to_vector<4>(map_range(seq(group_.record_length), [&](unsigned index) {
      return field_of_words(builder_, words, element_, index * size_);
    }));
  }
  Values fields_of_bytes(Value *dense) const {
    return fields_of_words(spread_records(builder_, dense, shape_.stride, lanes_));
  }

  /// Reads nothing past the last lane's last member, where the object may end.
  Values load_records(LoadAt load) const {
    if (has_word_records())
      return fields_of_words(in_memory_order(load_record_words(builder_, load, record_bytes(), lanes_)));
    const unsigned length = group_.record_length, end = (lanes_ - 1) * length + group_.members.size();
    Values vectors;
    for (unsigned start = 0; start < length * lanes_; start += lanes_) {
      const unsigned excess = std::max(start + lanes_, end) - end;
      Value *vector = load(tile_.wide(element_), (start - excess) * size_);
      if (excess != 0)
        vector = permute(builder_, vector, nullptr, lanes_,
                         [&](unsigned lane) { return lane + excess < lanes_ ? int(lane + excess) : -1; });
      vectors.push_back(vector);
    }
    return each_in_memory_order(deinterleave(builder_, vectors, lanes_));
  }

  bool stores_records_under_mask() const { return mask_ && (tile_.target.mask_registers || may_rewrite()); }

  void store_records(const Values &fields) const {
    const unsigned length = group_.record_length;
    const bool is_whole = group_.member_count() == length && !stores_records_under_mask();
    if (has_word_records() && is_whole)
      return plain_store(close_up_records(builder_, in_memory_order(words_of_fields(builder_, fields)), record_bytes()),
                         in_records(0));
    for (const auto [index, vector] : enumerate(interleave(builder_, each_in_memory_order(fields), lanes_))) {
      Value *address = in_records(static_cast<int64_t>(index) * lanes_ * size_);
      if (is_whole) {
        plain_store(vector, address);
        continue;
      }
      SmallVector<Constant *, 16> present;
      for (unsigned lane = 0; lane < lanes_; ++lane) {
        const unsigned field = (index * lanes_ + lane) % length;
        present.push_back(builder_.getInt1(field < group_.members.size() && group_.members[field]));
      }
      Value *mask = ConstantVector::get(present);
      if (stores_records_under_mask()) {
        const auto owner = [&, first = index * lanes_](unsigned lane) { return (first + lane) / length; };
        mask = builder_.CreateAnd(permute(builder_, in_memory_order(mask_), nullptr, lanes_, owner), mask);
      }
      if (!tile_.target.mask_registers && may_rewrite())
        blend_into(address, mask, vector);
      else
        annotate(builder_.CreateMaskedStore(vector, address, alignment_, mask));
    }
  }
};

/// Covers every way in which any of the group's results, addresses or stored values differs between parts.
Shape spread_of(const Tile &tile, const AccessGroup &group) {
  if (!tile.mask.empty()) return Shape::varying();
  Shape spread{Shape::Varying};
  for (const Instruction *member : group.members) {
    if (!member) continue;
    spread = join(spread, tile.shapes.shape(member));
    for (const Value *operand : member->operands()) spread = join(spread, tile.shapes.shape(operand));
  }
  return spread;
}

} // namespace

void widen_flat_store(Tile &tile, const StoreInst &store) {
  IRBuilder<> &builder = tile.builder;
  const Value *value = store.getValueOperand(), *address = store.getPointerOperand();
  for (unsigned part = 0; part < tile.layout.parts(); ++part) {
    Value *mask = tile.part_mask(part);
    Value *place = tile.scalar(address, part);
    if (mask) place = builder.CreateSelect(tile.any(mask), place, tile.spare_address(store, address->getType()));
    Value *stored = tile.shapes.shape(value).is_flat()
                        ? tile.scalar(value, part)
                        : extract_lane(builder, tile.vector(value, part), value->getType(), tile.last_on(mask));
    cast<StoreInst>(emit_copy(tile, store, [&](const Use &use) {
      return use.getOperandNo() == 0 ? stored : place;
    }))->setAlignment(std::min(store.getAlign(), Align(8)));
  }
}

void widen_accesses(Tile &tile, const AccessGroup &group) {
  const Instruction &anchor = group.anchor_access();
  if (group.kind == AccessGroup::Flat) {
    if (isa<StoreInst>(anchor)) return widen_flat_store(tile, cast<StoreInst>(anchor));
    return tile.shapes.shape(&anchor).is_strided() ? widen_strided(tile, anchor) : widen_per_lane(tile, anchor);
  }
  const AccessGroup all = group.rows > 1 ? group.with_rows_as_members() : group;
  for (const unsigned part : tile.distinct_parts(spread_of(tile, group))) {
    if (tile.layout.row_of(part) % group.rows != 0) continue;
    PartAccess access(tile, all, part);
    SmallVector<unsigned, 16> parts;
    for (unsigned row = 0; row < group.rows; ++row)
      parts.append(group.members.size(),
                   part + (group.rows_run_back ? group.rows - 1 - row : row) * tile.layout.columns);
    isa<LoadInst>(anchor) ? access.load(parts) : access.store(parts);
  }
}

} // namespace runnel::simd
