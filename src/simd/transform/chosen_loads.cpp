#include "simd/transform/chosen_loads.h"

#include "simd/analysis/access_groups.h"
#include "simd/analysis/shape_rules.h"
#include "simd/memory_class.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// A load whose address would be strided but for one choice.
struct ChosenLoad {
  LoadInst *load;
  SelectInst *choice;
  SmallVector<Instruction *> steps; ///< From the address back to the choice.
};

/// One that comes of the ids is an edge, which most tiles lie clear of.
bool comes_of_data(const Value *condition, const ShapeAnalysis &tile) {
  constexpr size_t most_sources = 32;
  SetVector<const Value *> sources;
  sources.insert(condition);
  for (size_t next = 0; next < sources.size() && next < most_sources; ++next) {
    const auto *step = dyn_cast<Instruction>(sources[next]);
    if (!step || tile.shape(step).has_stride()) continue;
    if (isa<LoadInst>(step)) return true;
    sources.insert_range(step->operands());
  }
  return false;
}

std::optional<ChosenLoad> as_chosen_load(LoadInst &load, const ShapeAnalysis &tile) {
  constexpr size_t most_steps = 6;
  const auto is_strided = [&](const Value *value) { return tile.shape(value).is_strided(); };
  const auto near_stride = [&](const Value *value) {
    return is_strided(value) && std::abs(tile.shape(value).stride) <= 16;
  };
  ChosenLoad found{&load};
  auto *step = dyn_cast<Instruction>(load.getPointerOperand());
  while (step && keeps_strides(*step) && found.steps.size() < most_steps) {
    if (count_if(step->operands(), std::not_fn(is_strided)) != 1) return std::nullopt;
    found.steps.push_back(step);
    step = dyn_cast<Instruction>(*find_if_not(step->operands(), is_strided));
  }
  found.choice = dyn_cast_or_null<SelectInst>(step);
  if (!found.choice || !all_of(drop_begin(found.choice->operands()), near_stride) ||
      !comes_of_data(found.choice->getCondition(), tile))
    return std::nullopt;
  return found;
}

void split(const ChosenLoad &chosen) {
  LoadInst &load = *chosen.load;
  IRBuilder<> builder(&load);
  Instruction *ends[2] = {};
  SplitBlockAndInsertIfThenElse(builder.CreateFreeze(chosen.choice->getCondition()), load.getIterator(), &ends[0],
                                &ends[1]);
  builder.SetInsertPoint(&load);
  PHINode *value = builder.CreatePHI(load.getType(), 2);
  for (const auto [side, end] : enumerate(ends)) {
    builder.SetInsertPoint(end);
    Value *original = chosen.choice, *own = chosen.choice->getOperand(1 + side);
    for (Instruction *step : reverse(chosen.steps)) {
      Instruction *copy = builder.Insert(step->clone());
      copy->replaceUsesOfWith(std::exchange(original, step), std::exchange(own, copy));
    }
    Instruction *copy = builder.Insert(load.clone());
    copy->setOperand(0, own);
    value->addIncoming(copy, end->getParent());
  }
  load.replaceAllUsesWith(value);
}

} // namespace

bool split_chosen_loads(const ShapeAnalysis &tile) {
  SmallVector<ChosenLoad> found;
  for (BasicBlock *block : tile.order().blocks())
    for (Instruction &load : *block)
      if (isa<LoadInst>(load) && is_plain_access(load) && !load.isVolatile() &&
          getLoadStoreAddressSpace(&load) != private_address_space)
        if (std::optional<ChosenLoad> chosen = as_chosen_load(cast<LoadInst>(load), tile)) found.push_back(*chosen);
  // Each makes three blocks, and the compile time grows faster than their number.
  constexpr size_t most = 128;
  if (found.size() > most) return false;
  for_each(found, split);
  for (const ChosenLoad &chosen : found) RecursivelyDeleteTriviallyDeadInstructions(chosen.load);
  return !found.empty();
}

} // namespace runnel::simd
