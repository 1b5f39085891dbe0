#include "simd/transform/best_elements.h"

#include "simd/analysis/block_order.h"
#include "simd/memory_class.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Whether it is computed from the place and from what the loop leaves alone.
bool follows_from(const Value *value, const PHINode &place, const Loop &loop, unsigned depth = 0) {
  constexpr unsigned deepest = 6;
  if (value == &place || loop.isLoopInvariant(value)) return true;
  const auto &step = *cast<Instruction>(value);
  return depth < deepest && isa<GetElementPtrInst, CastInst, BinaryOperator>(step) &&
         all_of(step.operands(), [&](const Value *input) { return follows_from(input, place, loop, depth + 1); });
}

/// Whether `other` is what `value` would be if `place` were `instead`.
bool corresponds(const Value *value, const Value *other, const PHINode &place, const Value *instead, const Loop &loop) {
  if (value == &place || loop.isLoopInvariant(value)) return other == (value == &place ? instead : value);
  const auto &step = *cast<Instruction>(value);
  const auto *twin = dyn_cast<Instruction>(other);
  // The same extension may be spelled in two ways.
  const auto extends_sign = [](const Instruction &cast) {
    return isa<SExtInst>(cast) || (isa<ZExtInst>(cast) && cast.hasNonNeg());
  };
  const auto is_sum = [](const Instruction &sum) {
    return sum.getOpcode() == Instruction::Add ||
           (isa<PossiblyDisjointInst>(sum) && cast<PossiblyDisjointInst>(sum).isDisjoint());
  };
  if (!twin || twin->getType() != step.getType() ||
      !(twin->isSameOperationAs(&step) || (extends_sign(step) && extends_sign(*twin)) ||
        (is_sum(step) && is_sum(*twin))))
    return false;
  const auto match = [&](unsigned own, unsigned theirs) {
    return corresponds(step.getOperand(own), twin->getOperand(theirs), place, instead, loop);
  };
  return all_of(seq(step.getNumOperands()), [&](unsigned operand) { return match(operand, operand); }) ||
         (step.isCommutative() && match(0, 1) && match(1, 0));
}

Value *in_first_trip(IRBuilder<> &builder, Value *value, const PHINode &place, const Loop &loop) {
  if (value == &place) return place.getIncomingValueForBlock(loop.getLoopPreheader());
  if (loop.isLoopInvariant(value)) return value;
  Instruction *copy = cast<Instruction>(value)->clone();
  for (Use &operand : copy->operands()) operand = in_first_trip(builder, operand, place, loop);
  return builder.Insert(copy);
}

void carry(PHINode &place, const Loop &loop) {
  BasicBlock &header = *loop.getHeader();
  auto *choice = dyn_cast<SelectInst>(place.getIncomingValueForBlock(loop.getLoopLatch()));
  if (!choice || !place.getType()->isIntOrPtrTy() || choice->getParent() != &header ||
      !is_contained(drop_begin(choice->operands()), &place))
    return;
  const bool keeps_if_true = choice->getTrueValue() == &place;
  const Value *rival = choice->getOperand(keeps_if_true ? 2 : 1);
  SmallVector<LoadInst *> loads;
  for (Instruction &step : make_range(header.begin(), choice->getIterator()))
    if (auto *load = dyn_cast<LoadInst>(&step); load && load->isSimple()) loads.push_back(load);
  for (LoadInst *best : loads) {
    Value *address = best->getPointerOperand();
    if (loop.isLoopInvariant(address) || !follows_from(address, place, loop)) continue;
    const auto *const next = find_if(loads, [&](const LoadInst *load) {
      return load != best && load->getType() == best->getType() &&
             corresponds(address, load->getPointerOperand(), place, rival, loop);
    });
    const auto may_change = [&](const BasicBlock *block) {
      return any_of(*block,
                    [&](const Instruction &step) { return step.mayWriteToMemory() && may_overlap(step, *best); });
    };
    if (next == loads.end() || any_of(loop.blocks(), may_change)) continue;

    IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
    Instruction *first = best->clone();
    first->setOperand(0, in_first_trip(builder, address, place, loop));
    builder.Insert(first);
    PHINode *top = PHINode::Create(best->getType(), 2, "best", header.begin());
    builder.SetInsertPoint(choice);
    top->addIncoming(first, loop.getLoopPreheader());
    top->addIncoming(keeps_if_true ? builder.CreateSelect(choice->getCondition(), top, *next)
                                   : builder.CreateSelect(choice->getCondition(), *next, top),
                     loop.getLoopLatch());
    best->replaceAllUsesWith(top);
    best->eraseFromParent();
    return;
  }
}

} // namespace

void carry_best_elements(Function &item) {
  const BlockOrder order(item);
  for (const Loop *loop : order.loops().getLoopsInPreorder())
    for (PHINode *place : to_vector(make_pointer_range(loop->getHeader()->phis()))) carry(*place, *loop);
}

} // namespace runnel::simd
