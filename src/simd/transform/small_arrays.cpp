#include "simd/transform/small_arrays.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// An access at `first + (index + bias) * step` in an array, with room for `count` values of that sum.
struct Choice {
  Instruction *access;
  AllocaInst *array;
  Value *index;
  int64_t first, step, bias, count;

  static std::optional<Choice> of(Instruction &access) {
    Value *address = getLoadStorePointerOperand(&access);
    if (!address || access.isAtomic() || access.isVolatile() || !getLoadStoreType(&access)->isSingleValueType() ||
        getLoadStoreType(&access)->isVectorTy())
      return std::nullopt;
    const DataLayout &data = access.getDataLayout();
    SmallMapVector<Value *, APInt, 4> terms;
    APInt constant(64, 0);
    while (const auto *step = dyn_cast<GetElementPtrInst>(address = address->stripPointerCasts())) {
      if (!step->collectOffset(data, 64, terms, constant)) return std::nullopt;
      address = step->getOperand(0);
    }
    auto *array = dyn_cast<AllocaInst>(address);
    const auto size = static_cast<int64_t>(data.getTypeStoreSize(getLoadStoreType(&access)));
    if (!array || terms.size() != 1 || terms.front().second.slt(size)) return std::nullopt;
    const int64_t step = terms.front().second.getSExtValue(), bias = divideFloorSigned(constant.getSExtValue(), step);
    const int64_t first = constant.getSExtValue() - bias * step;
    const int64_t room = static_cast<int64_t>(array->getAllocationSize(data)->getFixedValue()) - first - size;
    if (room < 0) return std::nullopt;
    return Choice{&access, array, terms.front().first, first, step, bias, room / step + 1};
  }

  void spell_out() const {
    IRBuilder<> builder(access);
    Value *place = builder.CreateAdd(builder.CreateSExtOrTrunc(index, builder.getInt32Ty()),
                                     builder.getInt32(static_cast<uint32_t>(bias)));
    const auto address = [&](int64_t element) {
      return builder.CreatePtrAdd(array, builder.getInt64(first + element * step));
    };
    const Align alignment = commonAlignment(array->getAlign(), first | step);
    SmallVector<Value *, 16> elements;
    for (int64_t element = 0; element < count; ++element)
      elements.push_back(builder.CreateAlignedLoad(getLoadStoreType(access), address(element), alignment));
    if (isa<StoreInst>(access)) {
      for (int64_t element = 0; element < count; ++element) {
        Value *is_chosen = builder.CreateICmpEQ(place, builder.getInt32(element));
        builder.CreateAlignedStore(builder.CreateSelect(is_chosen, access->getOperand(0), elements[element]),
                                   address(element), alignment);
      }
    } else {
      for (int64_t bit = 1; bit < count; bit *= 2) {
        Value *is_high = builder.CreateIsNotNull(builder.CreateAnd(place, bit));
        for (int64_t low = 0; low + bit < count; low += 2 * bit)
          elements[low] = builder.CreateSelect(is_high, elements[low + bit], elements[low]);
      }
      access->replaceAllUsesWith(elements[0]);
    }
    access->eraseFromParent();
  }
};

} // namespace

bool visit_all_elements(const ShapeAnalysis &group) {
  const Costs::Limits &limits = group.options().target.costs.limits;
  SmallVector<Choice> choices;
  int64_t elements = 0;
  for (BasicBlock *block : group.order().blocks())
    for (Instruction &access : *block)
      if (const std::optional<Choice> choice = Choice::of(access);
          choice && !group.is_uniform(choice->index) && choice->count <= limits.visited_elements) {
        choices.push_back(*choice);
        elements += choice->count;
      }
  if (choices.empty() || elements > group.options().budget().unrolled_size / 4) return false;
  // From the last, as a load may be another's index.
  for (const Choice &choice : reverse(choices)) choice.spell_out();
  return true;
}

} // namespace runnel::simd
