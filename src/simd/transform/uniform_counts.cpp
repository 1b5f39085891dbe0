#include "simd/transform/uniform_counts.h"

#include "ir/trip_counts.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// LLVM leaves `max(start + 1, start + 365)` as it is, even where the ranges show that neither wraps.
struct MaximaResolver : SCEVRewriteVisitor<MaximaResolver> {
  using SCEVRewriteVisitor::SCEVRewriteVisitor;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): LLVM's visitors dispatch by name.
  const SCEV *visitUMaxExpr(const SCEVUMaxExpr *maximum) { return resolve(*maximum); }
  const SCEV *visitSMaxExpr(const SCEVSMaxExpr *maximum) { return resolve(*maximum); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  const SCEV *resolve(const SCEVMinMaxExpr &maximum) const {
    if (maximum.getNumOperands() != 2 ||
        !all_of(maximum.operands(), [&](const SCEV *side) { return SE.isKnownNonNegative(side); }))
      return &maximum;
    const auto *distance = dyn_cast<SCEVConstant>(SE.getMinusSCEV(maximum.getOperand(0), maximum.getOperand(1)));
    return distance ? maximum.getOperand(distance->getAPInt().isNegative()) : &maximum;
  }
};

/// 0 unless it is a constant.
unsigned count_of(const Loop &loop, ScalarEvolution &evolution) {
  const auto *later = dyn_cast<SCEVConstant>(MaximaResolver(evolution).visit(evolution.getBackedgeTakenCount(&loop)));
  return later && later->getAPInt().ult(INT32_MAX) ? later->getAPInt().getZExtValue() + 1 : 0;
}

} // namespace

void count_trips_uniformly(const ShapeAnalysis &group) {
  const auto diverges = [&](const Loop *loop) {
    return loop->getExitingBlock() && group.branch_diverges(loop->getExitingBlock());
  };
  if (none_of(group.order().loops().getLoopsInPreorder(), diverges)) return;
  ir::TripCounts trips(*group.order()[0]->getParent());
  SmallVector<std::pair<const Loop *, unsigned>> counted;
  for (const Loop *loop : trips.loops.getLoopsInPreorder())
    if (const unsigned count = diverges(loop) ? count_of(*loop, trips.evolution) : 0) counted.emplace_back(loop, count);
  for (const auto [loop, count] : counted) {
    auto *test = cast<BranchInst>(loop->getExitingBlock()->getTerminator());
    IRBuilder<> builder(&loop->getHeader()->front());
    PHINode *done = builder.CreatePHI(builder.getInt32Ty(), 2);
    builder.SetInsertPoint(test);
    Value *next = builder.CreateNUWAdd(done, builder.getInt32(1)), *old = test->getCondition();
    done->addIncoming(builder.getInt32(0), loop->getLoopPreheader());
    done->addIncoming(next, loop->getLoopLatch());
    test->setCondition(builder.CreateICmp(loop->contains(test->getSuccessor(0)) ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
                                          next, builder.getInt32(count)));
    RecursivelyDeleteTriviallyDeadInstructions(old);
  }
}

} // namespace runnel::simd
