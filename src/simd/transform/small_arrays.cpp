#include "simd/transform/small_arrays.h"

#include "ir/byte_offset.h"
#include "ir/select_tree.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

#include <numeric>

using namespace llvm;

namespace runnel::simd {
namespace {

struct Offset : ir::ByteOffset {
  Value *base;

  /// Down to the first pointer that is no GEP.
  explicit Offset(Value *address) : base(address->stripPointerCasts()) {
    for (; const auto *step = dyn_cast<GetElementPtrInst>(base); base = step->getOperand(0)->stripPointerCasts())
      add(*step);
  }
};

/// An access to one of the elements that lie `step` bytes apart in some arrays. LLVM makes several of one that it
/// splits.
class Choice {
public:
  static std::optional<Choice> of(Instruction &access) {
    Value *address = getLoadStorePointerOperand(&access);
    if (!address || access.isAtomic() || access.isVolatile()) return std::nullopt;
    Type *type = getLoadStoreType(&access);
    Choice choice(access);
    if (!type->isSingleValueType() || type->isVectorTy() || !choice.find_arrays(address)) return std::nullopt;
    const DataLayout &data = access.getDataLayout();
    const auto size = static_cast<int64_t>(data.getTypeStoreSize(type));
    if (choice.step_ == 0) choice.step_ = size;
    if (choice.step_ < size) return std::nullopt;
    choice.first_ = mod(Offset(address).constant.getSExtValue(), choice.step_);
    for (auto &[array, first_place] : choice.arrays_) {
      const int64_t room = static_cast<int64_t>(array->getAllocationSize(data)->getFixedValue()) - choice.first_ - size;
      if (room < 0) return std::nullopt;
      first_place = choice.count_;
      choice.count_ += room / choice.step_ + 1;
    }
    return choice;
  }

  int64_t count() const { return count_; }

  void spell_out() {
    IRBuilder<> builder(access_);
    Value *place = place_of(getLoadStorePointerOperand(access_), *access_);
    const auto address = [&](int64_t element) {
      const auto [array, first] = *find_if(reverse(arrays_), [&](const auto &each) { return each.second <= element; });
      return builder.CreatePtrAdd(array, builder.getInt64(first_ + (element - first) * step_));
    };
    SmallVector<Value *, 16> elements;
    for (int64_t element = 0; element < count_; ++element)
      elements.push_back(builder.CreateAlignedLoad(getLoadStoreType(access_), address(element), Align(1)));
    if (isa<StoreInst>(access_)) {
      for (int64_t element = 0; element < count_; ++element) {
        Value *is_chosen = builder.CreateICmpEQ(place, builder.getInt32(element));
        builder.CreateAlignedStore(builder.CreateSelect(is_chosen, access_->getOperand(0), elements[element]),
                                   address(element), Align(1));
      }
    } else {
      access_->replaceAllUsesWith(ir::select_among(builder, elements, place));
    }
    access_->eraseFromParent();
  }

private:
  explicit Choice(Instruction &access) : access_(&access) {}

  /// Returns whether all ways lead to some, and finds the step.
  bool find_arrays(Value *address) {
    SetVector<Value *> pointers;
    pointers.insert(address);
    for (size_t next = 0; next < pointers.size(); ++next) {
      const Offset offset(pointers[next]);
      // Larger numbers may have wrapped, which changes their remainders.
      const auto is_small = [](const APInt &bytes) { return bytes.isSignedIntN(32); };
      if (!is_small(offset.constant) || !all_of(make_second_range(offset.variables), is_small)) return false;
      const auto divides = [&](const APInt &bytes) { step_ = std::gcd(step_, bytes.getSExtValue()); };
      for (const auto &[index, scale] : offset.variables) divides(scale);
      if (next != 0) divides(offset.constant);
      auto *base = dyn_cast<Instruction>(offset.base);
      if (isa_and_nonnull<PHINode, SelectInst>(base)) {
        const auto ways = drop_begin(base->operands(), isa<SelectInst>(base));
        if (is_contained(ways, address)) divides(Offset(address).constant);
        pointers.insert_range(ways);
      } else if (auto *array = dyn_cast_or_null<AllocaInst>(base)) {
        arrays_.insert({array, 0});
      } else {
        return false;
      }
    }
    return !arrays_.empty();
  }

  /// In steps, rounded down.
  Value *place_of(Value *pointer, Instruction &user) {
    IRBuilder<> builder(&user);
    const auto steps = [&](const APInt &bytes) {
      return builder.getInt32(static_cast<uint32_t>(divideFloorSigned(bytes.getSExtValue(), step_)));
    };
    const Offset offset(pointer);
    Value *place = steps(offset.constant);
    for (const auto &[index, scale] : offset.variables) {
      Value *word = builder.CreateSExtOrTrunc(index, builder.getInt32Ty());
      place = builder.CreateAdd(builder.CreateMul(word, steps(scale)), place);
    }
    auto *array = dyn_cast<AllocaInst>(offset.base);
    return builder.CreateAdd(place, array ? builder.getInt32(arrays_[array])
                                          : place_of_merge(*cast<Instruction>(offset.base)));
  }

  Value *place_of_merge(Instruction &merge) {
    if (Value *known = places_.lookup(&merge)) return known;
    IRBuilder<> builder(&merge);
    const auto *original = dyn_cast<PHINode>(&merge);
    if (!original) {
      Value *first = place_of(merge.getOperand(1), merge), *second = place_of(merge.getOperand(2), merge);
      return places_[&merge] = builder.CreateSelect(merge.getOperand(0), first, second);
    }
    PHINode *phi = builder.CreatePHI(builder.getInt32Ty(), original->getNumIncomingValues());
    places_[&merge] = phi;
    for (const auto [value, block] : zip(original->incoming_values(), original->blocks()))
      phi->addIncoming(phi->getBasicBlockIndex(block) < 0 ? place_of(value, *block->getTerminator())
                                                          : phi->getIncomingValueForBlock(block),
                       block);
    return phi;
  }

  Instruction *access_;
  SmallMapVector<AllocaInst *, int64_t, 1> arrays_; ///< With the place of each one's first element.
  int64_t first_ = 0, step_ = 0, count_ = 0;
  SmallDenseMap<const Instruction *, Value *, 2> places_;
};

/// Of a phi or a select of pointers. Its own shape tells nothing, as each work-item's array has an address of its own.
bool lanes_may_choose(const Instruction &merge, const ShapeAnalysis &group) {
  return isa<SelectInst>(merge) ? !group.is_uniform(merge.getOperand(0))
                                : group.plan().merges_lanes(group.order().index(merge.getParent()));
}

} // namespace

bool visit_all_elements(const ShapeAnalysis &group) {
  std::vector<Choice> choices;
  int64_t elements = 0;
  for (BasicBlock *block : group.order().blocks())
    for (Instruction &access : *block) {
      const std::optional<Choice> choice = Choice::of(access);
      if (!choice || choice->count() > group.options().target.costs.limits.visited_elements) continue;
      const Offset offset(getLoadStorePointerOperand(&access));
      if (all_of(make_first_range(offset.variables), [&](const Value *index) { return group.is_uniform(index); }) &&
          (isa<AllocaInst>(offset.base) || !lanes_may_choose(*cast<Instruction>(offset.base), group)))
        continue;
      choices.push_back(*choice);
      elements += choice->count();
    }
  if (choices.empty() || elements > group.options().budget().unrolled_size / 4) return false;
  for (Choice &choice : choices) choice.spell_out();
  return true;
}

} // namespace runnel::simd
