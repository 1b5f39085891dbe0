#include "simd/analysis/access_groups.h"

#include "simd/analysis/address_form.h"
#include "simd/analysis/operation_costs.h"
#include "simd/analysis/slopes.h"
#include "simd/analysis/small_tables.h"
#include "simd/item_function.h"
#include "simd/memory_class.h"

#include <llvm/IR/Instructions.h>

#include <list>
#include <map>

using namespace llvm;

namespace runnel::simd {
namespace {

uint64_t access_size(const Instruction &access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

/// Accesses that differ only in their constant, with nothing between them that could see them move.
struct Family {
  AddressForm form;
  std::map<int64_t, Instruction *> members; ///< By distance from the first, in elements.
  SmallVector<int64_t> overwritten;         ///< Elements whose loads may not move up to the first.

  Instruction &sample() const { return *members.begin()->second; }

  /// Known if the access is to a whole element of the same run.
  std::optional<int64_t> element_of(const Instruction &access, const AddressForm &other) const {
    const auto size = static_cast<int64_t>(access_size(access));
    const auto distance = static_cast<int64_t>(other.constant - form.constant);
    // The terms may be equal only in their low 32 bits, which leaves a long distance in doubt.
    if (access_size(sample()) != access_size(access) || distance % size != 0 || other.terms != form.terms ||
        distance < -(1 << 30) || distance > 1 << 30)
      return std::nullopt;
    return distance / size;
  }

  bool adopt(Instruction &access, const AddressForm &other) {
    const std::optional<int64_t> element = element_of(access, other);
    return element && access.getOpcode() == sample().getOpcode() && !is_contained(overwritten, *element) &&
           access.getMetadata(LLVMContext::MD_tbaa) == sample().getMetadata(LLVMContext::MD_tbaa) &&
           members.try_emplace(*element, &access).second;
  }

  /// Whether members may still move past this access to the same memory, as an update in place needs.
  bool lets_pass(const Instruction &access, const AddressForm &other, Family &own) {
    const std::optional<int64_t> element = element_of(access, other);
    if (!element) return false;
    if (isa<LoadInst>(sample())) {
      overwritten.push_back(*element);
      return true;
    }
    // These stores may now happen after a family of loads that starts here.
    if (own.members.size() == 1)
      for (const auto &[stored, store] : members) own.overwritten.push_back(stored - *element);
    return !members.contains(*element);
  }
};

class Grouper {
public:
  explicit Grouper(const ShapeAnalysis &shapes)
      : shapes_(shapes), costs_(shapes.options().target.costs.memory), patterns_(shapes) {}

  DenseMap<const Instruction *, AccessGroup> run(BasicBlock &block) {
    for (Instruction &instruction : block)
      if (instruction.mayReadOrWriteMemory()) visit(instruction);
    for (const Family &family : open_) close(family);
    // In the block's order, as later patterns build on earlier ones.
    for (const Instruction &anchor : block)
      if (const auto found = groups_.find(&anchor); found != groups_.end()) {
        take_pattern(found->second);
        span_rows(found->second);
      }
    return std::move(groups_);
  }

private:
  static constexpr size_t most_open = 32;
  static constexpr int64_t longest_record = 16;

  Shape address_shape(const Instruction &access) const { return shapes_.shape(getLoadStorePointerOperand(&access)); }

  /// The kind of an access on its own.
  AccessGroup::Kind kind_alone(const Instruction &access) const {
    const Shape shape = address_shape(access);
    if (shape.is_flat()) return AccessGroup::Flat;
    const int64_t stride = getLoadStoreType(&access)->isVectorTy() ? shape.stride : std::abs(shape.stride);
    const bool adjacent = shape.has_stride() && static_cast<uint64_t>(stride) == access_size(access);
    return adjacent ? AccessGroup::Contiguous : AccessGroup::Scattered;
  }

  void visit(Instruction &instruction) {
    Family *own = nullptr;
    std::optional<AddressForm> form;
    if (is_plain_access(instruction) && !address_shape(instruction).is_uniform()) {
      const AccessGroup::Kind kind = kind_alone(instruction);
      if (kind == AccessGroup::Scattered && !instruction.isVolatile() && !getLoadStoreType(&instruction)->isVectorTy())
        own = &place(instruction,
                     form.emplace(getLoadStorePointerOperand(&instruction), shapes_.options().small_objects));
      else
        groups_[&instruction] = {kind, {&instruction}};
    }
    const auto is_fixed = [](const Instruction &load) { return load.hasMetadata(LLVMContext::MD_invariant_load); };
    open_.remove_if([&](Family &family) {
      if (&family == own) return false;
      const Instruction &other = family.sample();
      const bool conflicts = (instruction.mayWriteToMemory() || other.mayWriteToMemory()) && !is_fixed(instruction) &&
                             !is_fixed(other) && may_overlap(instruction, other) &&
                             !(form && family.lets_pass(instruction, *form, *own));
      const bool ends = conflicts || (open_.size() > most_open && &family == &open_.front());
      if (ends) close(family);
      return ends;
    });
  }

  Family &place(Instruction &access, const AddressForm &form) {
    for (Family &family : open_)
      if (family.adopt(access, form)) return family;
    return open_.emplace_back(Family{form, {{0, &access}}});
  }

  /// The stride in elements, if whole vectors that cover the records are worth loading.
  int64_t record_length(const Family &family) const {
    const Shape shape = address_shape(family.sample());
    const auto size = static_cast<int64_t>(access_size(family.sample()));
    if (!shape.has_stride() || shape.stride % size != 0) return 0;
    const int64_t length = std::abs(shape.stride) / size, members = family.members.size();
    const int64_t sparsest = isa<LoadInst>(family.sample()) ? costs_.sparsest_load : costs_.sparsest_store;
    return length <= longest_record && length <= members * sparsest ? length : 0;
  }

  /// Whether a look-up for each member beats a short vector for each lane.
  bool suits_tables(const AccessGroup &group) const {
    double cost = 0;
    for (const Instruction *member : group.members) {
      if (!member) continue;
      const std::optional<SmallTable> table = small_table_of(*member, shapes_);
      if (!table) return false;
      cost += table->cost(shapes_.options().target);
    }
    return group.members.size() == 1 ||
           cost <= costs_.chunk_lane * shapes_.layout().lanes + costs_.chunk_member * group.members.size();
  }

  bool suits_window(const AccessGroup &group) const {
    const Instruction &load = group.anchor_access();
    const Target &target = shapes_.options().target;
    const unsigned lanes = shapes_.layout().lanes, size = access_size(load);
    // With eight lanes it was measured to lose.
    if (!shapes_.options().thorough || !isa<LoadInst>(load) || load.isVolatile() || size > 4 ||
        !target.mask_registers || !target.permutes_words || lanes * 4 != target.vector_bytes ||
        address_shape(load).has_stride() || shapes_.options().tries(Strategy::NoWindows))
      return false;
    const double slope = slope_of(getLoadStorePointerOperand(&load), shapes_).value_or(0);
    return slope > 0 && slope * lanes + group.members.size() * size <= 2 * target.vector_bytes;
  }

  void close(const Family &family) {
    const int64_t record = record_length(family);
    const auto size = static_cast<int64_t>(access_size(family.sample()));
    const int64_t window = record ? record : std::min<int64_t>(std::max<int64_t>(16 / size, 4), shapes_.layout().lanes);
    const bool is_store = isa<StoreInst>(family.sample());
    for (auto member = family.members.begin(); member != family.members.end();) {
      AccessGroup group;
      const int64_t first = member->first;
      for (; member != family.members.end() && member->first - first < window; ++member) {
        const size_t index = member->first - first;
        if (is_store && !record && index != group.members.size()) break;
        group.members.resize(index);
        group.members.push_back(member->second);
        if (index != 0 && member->second->comesBefore(&group.anchor_access()) != is_store) group.anchor = index;
      }
      if (!record && suits_tables(group)) {
        for (Instruction *load : group.members)
          if (load) groups_[load] = {AccessGroup::Table, {load}};
        continue;
      }
      // A store with gaps needs a mask.
      const bool interleaves = record && (!is_store || record <= group.member_count() * costs_.sparsest_store);
      group.kind = interleaves ? AccessGroup::Interleaved : group.members.size() > 1 ? AccessGroup::Chunks : group.kind;
      if (suits_window(group)) group.kind = AccessGroup::Window;
      group.record_length = interleaves ? record : PowerOf2Ceil(group.members.size());
      groups_[&group.anchor_access()] = group;
    }
  }

  void take_pattern(AccessGroup &group) {
    const Instruction &access = group.anchor_access();
    const Shape shape = address_shape(access);
    const auto is_number = [](const Instruction *member) {
      return !member || getLoadStoreType(member)->isIntegerTy() || getLoadStoreType(member)->isFloatingPointTy();
    };
    if (shape.is_strided() || access.isVolatile() || !all_of(group.members, is_number) ||
        shapes_.options().tries(Strategy::NoWindows))
      return;
    const LanePattern *address = patterns_.of(getLoadStorePointerOperand(&access));
    if (!address) return;
    const bool tests_stride = group.kind == AccessGroup::Contiguous || group.kind == AccessGroup::Interleaved;
    if (tests_stride && all_of(enumerate(address->offsets), [&](auto lane) {
          return lane.value() - address->offsets[0] == shape.stride * static_cast<int64_t>(lane.index());
        }))
      return;
    const std::optional<Pieces> pieces = Pieces::of(group, *address, shapes_);
    if (!pieces) return;
    AccessGroup patterned = group;
    patterned.kind = AccessGroup::Patterned;
    patterned.pieces = *pieces;
    const OperationCosts costs(shapes_);
    if (tests_stride || costs.group_cost(patterned) < costs.group_cost(group)) group = patterned;
  }

  /// In bytes, if it is a constant.
  std::optional<uint64_t> step_between_rows(const Instruction &access) const {
    const Value *row = param(*access.getFunction(), id_param(shapes_.layout().row_dimension));
    uint64_t step = 0;
    for (const auto &[term, scale] :
         AddressForm(getLoadStorePointerOperand(&access), shapes_.options().small_objects).terms)
      if (term.first == row)
        step += scale;
      else if (shapes_.shape(term.first).by_row)
        return std::nullopt;
    return step;
  }

  void span_rows(AccessGroup &group) const {
    constexpr size_t longest_chunk = 64;
    const Instruction &access = group.anchor_access();
    const Layout &layout = shapes_.layout();
    if (layout.rows == 1 || group.kind < AccessGroup::Chunks || group.member_count() != group.members.size() ||
        shapes_.is_masked(access.getParent()) || access.isVolatile() || getLoadStoreType(&access)->isVectorTy())
      return;
    const size_t members = group.members.size(), bytes = members * access_size(access);
    const size_t rows = bit_floor(std::min({size_t{layout.rows}, layout.lanes / members, longest_chunk / bytes}));
    const uint64_t step = rows < 2 ? 0 : step_between_rows(access).value_or(0);
    if (step != bytes && step != -bytes) return;
    group.rows_run_back = step != bytes;
    group.kind = AccessGroup::Chunks;
    group.rows = rows;
  }

  const ShapeAnalysis &shapes_;
  const Costs::Memory &costs_;
  LanePatterns patterns_;
  std::list<Family> open_;
  DenseMap<const Instruction *, AccessGroup> groups_;
};

} // namespace

AccessGroup AccessGroup::with_rows_as_members() const {
  AccessGroup all{kind, {}, anchor};
  if (rows_run_back) all.anchor += (rows - 1) * members.size();
  for (unsigned row = 0; row < rows; ++row) all.members.append(members);
  all.record_length = PowerOf2Ceil(all.members.size());
  return all;
}

bool is_plain_access(const Instruction &instruction) {
  if (!isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic()) return false;
  // Only another thread could tell the difference, and one thread runs the whole group.
  if (instruction.isVolatile() && getLoadStoreAddressSpace(&instruction) != local_address_space) return false;
  Type *type = getLoadStoreType(&instruction);
  const unsigned bits = type->isPointerTy() ? 64 : type->getScalarSizeInBits();
  return bits >= 8 && bits <= 64 && isPowerOf2_32(bits) && (!type->isVectorTy() || access_size(instruction) <= 128);
}

bool loads_lane_by_lane(const Instruction &load, const ShapeAnalysis &shapes) {
  return shapes.options().target.slowed_gather && shapes.options().thorough && !shapes.is_masked(load.getParent()) &&
         shapes.shape(getLoadStorePointerOperand(&load)).is_strided();
}

DenseMap<const Instruction *, AccessGroup> group_accesses(BasicBlock &block, const ShapeAnalysis &shapes) {
  return Grouper(shapes).run(block);
}

} // namespace runnel::simd
