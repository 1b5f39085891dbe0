#include "simd/transform/region_start.h"

#include "simd/item_function.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace runnel::simd {

DenseSet<const Value *> known_at_start(const BlockOrder &order) {
  DenseSet<const Value *> known;
  const Value *state = param(*order[0]->getParent(), Param::StateIn);
  for (const BasicBlock *block : order.blocks())
    for (const Instruction &value : *block) {
      const auto *load = dyn_cast<LoadInst>(&value);
      const bool is_pure =
          load ? load->getPointerOperand()->stripInBoundsConstantOffsets() == state
               : !isa<PHINode>(value) && primitive_of(value) == Primitive::None && isSafeToSpeculativelyExecute(&value);
      if (is_pure && all_of(value.operands(), [&](const Value *operand) {
            return !isa<Instruction>(operand) || known.contains(operand);
          }))
        known.insert(&value);
    }
  return known;
}

Value *copy_at(IRBuilder<> &builder, Value *value, DenseMap<const Value *, Value *> &copies) {
  if (Value *known = copies.lookup(value)) return known;
  const auto *original = dyn_cast<Instruction>(value);
  if (!original) return value;
  // A bare `or` would no longer count as a sum, and would take the original's flag away once the two are merged.
  const auto *bitwise = dyn_cast<PossiblyDisjointInst>(original);
  Instruction *copy = bitwise && bitwise->isDisjoint()
                          ? BinaryOperator::CreateAdd(original->getOperand(0), original->getOperand(1))
                          : original->clone();
  for (Use &operand : copy->operands()) operand = copy_at(builder, operand, copies);
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  return copies[value] = builder.Insert(copy);
}

} // namespace runnel::simd
