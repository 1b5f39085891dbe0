#include "targets/nvptx/wrapping_loops.h"

#include "ir/trip_counts.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

using namespace llvm;

namespace runnel::cuda {
namespace {

bool may_wrap(Value *operand, const ICmpInst &test, const Loop &loop, ScalarEvolution &evolution) {
  const auto *counter =
      operand->getType()->isIntegerTy() ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(operand)) : nullptr;
  if (!counter || counter->getLoop() != &loop || counter->hasNoSignedWrap()) return false;
  if (test.isUnsigned() && counter->hasNoUnsignedWrap()) return false;
  const auto bits_of = [&](const SCEV *value) { return evolution.getSignedRange(value).getMinSignedBits(); };
  const unsigned width = operand->getType()->getIntegerBitWidth();
  // Small steps from a small start take longer than any kernel runs.
  return bits_of(counter->getStart()) >= width || bits_of(counter->getStepRecurrence(evolution)) + 26 > width;
}

} // namespace

void keep_wrapping_loops_rolled(Function &function) {
  if (function.isDeclaration()) return;
  ir::TripCounts trips(function);
  for (Loop *loop : trips.loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> exiting;
    loop->getExitingBlocks(exiting);
    const auto tests_wrapping_counter = [&](BasicBlock *block) {
      auto *test = dyn_cast<ICmpInst>(block->getTerminator()->getOperand(0));
      return test &&
             any_of(test->operands(), [&](Value *operand) { return may_wrap(operand, *test, *loop, trips.evolution); });
    };
    if (any_of(exiting, tests_wrapping_counter)) loop->setLoopAlreadyUnrolled();
  }
}

} // namespace runnel::cuda
