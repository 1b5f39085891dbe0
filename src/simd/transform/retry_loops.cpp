#include "simd/transform/retry_loops.h"

#include "ir/helpers.h"
#include "simd/item_function.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace runnel::simd {
namespace {

constexpr const char *retry_loop_attribute = "simd-retry-loop";

const Value *without_casts(const Value *value) {
  while (isa<BitCastInst, FreezeInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

bool is_result(const Value *value, const AtomicCmpXchgInst &exchange) {
  const auto *field = dyn_cast<ExtractValueInst>(without_casts(value));
  return field && field->getAggregateOperand() == &exchange;
}

/// Whether the loop goes round only if the exchange fails, and then expects what memory holds. Taking a lock differs.
bool retries(const Loop &loop, const AtomicCmpXchgInst &exchange, const DominatorTree &dominators) {
  const BasicBlock *exiting = loop.getExitingBlock();
  if (!loop.isInnermost() || !exiting || !isa<BranchInst>(exiting->getTerminator()) || !loop.getLoopLatch() ||
      !dominators.dominates(exiting, loop.getLoopLatch()))
    return false;
  const Value *condition = cast<BranchInst>(exiting->getTerminator())->getCondition();
  const Value *expected = without_casts(exchange.getCompareOperand());
  const auto *compare = dyn_cast<CmpInst>(condition);
  const auto compares_with_expected = [&](unsigned side) {
    return is_result(compare->getOperand(side), exchange) && without_casts(compare->getOperand(1 - side)) == expected;
  };
  if (compare ? !compares_with_expected(0) && !compares_with_expected(1) : !is_result(condition, exchange))
    return false;
  const bool is_true_on_success =
      !compare || CmpInst::isTrueWhenEqual(compare->getPredicate()) || compare->getPredicate() == CmpInst::FCMP_OEQ;
  if ((compare && !compare->isEquality()) || loop.contains(exiting->getTerminator()->getSuccessor(!is_true_on_success)))
    return false;
  if (const auto *phi = dyn_cast<PHINode>(expected); phi && phi->getParent() == loop.getHeader())
    expected = without_casts(phi->getIncomingValueForBlock(loop.getLoopLatch()));
  const auto *load = dyn_cast<LoadInst>(expected);
  return is_result(expected, exchange) ||
         (load && loop.contains(load) && load->getPointerOperand() == exchange.getPointerOperand());
}

bool has_primitive(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &call) {
    return primitive_of(call) != Primitive::None || ir::helper_called_by(call);
  });
}

} // namespace

bool only_retries(const Loop &loop, const DominatorTree &dominators) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &exchange) {
      return isa<AtomicCmpXchgInst>(exchange) && retries(loop, cast<AtomicCmpXchgInst>(exchange), dominators);
    });
  });
}

bool outline_retry_loops(Function &item) {
  if (none_of(instructions(item), IsaPred<AtomicCmpXchgInst>)) return false;
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  SmallVector<SmallVector<BasicBlock *>> bodies;
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    if (only_retries(*loop, dominators) && none_of(loop->blocks(), has_primitive)) bodies.emplace_back(loop->blocks());
  }
  for (const auto &body : bodies) {
    const DebugLoc place = body[0]->getTerminator()->getDebugLoc();
    if (Function *loop = CodeExtractor(body).extractCodeRegion(CodeExtractorAnalysisCache(item))) {
      ir::unmark_as_helper(*loop);
      loop->addFnAttr(retry_loop_attribute);
      cast<Instruction>(loop->user_back())->setDebugLoc(place);
    }
  }
  return !bodies.empty();
}

void inline_retry_loops(Function &function) {
  for (Instruction *call : to_vector(make_pointer_range(make_filter_range(instructions(function), is_retry_loop)))) {
    InlineFunctionInfo information;
    InlineFunction(cast<CallInst>(*call), information);
  }
}

bool is_retry_loop(const Instruction &instruction) {
  return isa<CallInst>(instruction) && cast<CallInst>(instruction).hasFnAttr(retry_loop_attribute);
}

} // namespace runnel::simd
