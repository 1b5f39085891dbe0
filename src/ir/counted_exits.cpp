#include "ir/counted_exits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace runnel::ir {
namespace {

bool tests_counter(const Value *condition, const Loop &loop) {
  const auto *test = dyn_cast<ICmpInst>(condition);
  return test && any_of(loop.getHeader()->phis(), [&](const PHINode &counter) {
           const Value *next = counter.getIncomingValueForBlock(loop.getLoopLatch());
           const auto compares = [&](unsigned side) {
             return is_contained<const Value *>({&counter, next}, test->getOperand(side)) &&
                    loop.isLoopInvariant(test->getOperand(1 - side));
           };
           return match(next, m_Add(m_Specific(&counter), m_ConstantInt())) && (compares(0) || compares(1));
         });
}

struct JointExit {
  BranchInst *branch;
  unsigned way_out;
  Value *first, *second;
};

std::optional<JointExit> joint_exit_of(const Loop &loop) {
  auto *branch = loop.getLoopLatch() ? dyn_cast<BranchInst>(loop.getLoopLatch()->getTerminator()) : nullptr;
  if (!branch || !loop.isLoopExiting(branch->getParent())) return std::nullopt;
  JointExit exit{branch, loop.contains(branch->getSuccessor(0)), nullptr, nullptr};
  Value *both = branch->getCondition();
  if (exit.way_out ? !match(both, m_LogicalAnd(m_Value(exit.first), m_Value(exit.second)))
                   : !match(both, m_LogicalOr(m_Value(exit.first), m_Value(exit.second))))
    return std::nullopt;
  if (tests_counter(exit.first, loop) == tests_counter(exit.second, loop)) return std::nullopt;
  // The second operand of a select may be poison where the first decides.
  if (!isa<SelectInst>(both) && tests_counter(exit.first, loop)) std::swap(exit.first, exit.second);
  return exit;
}

void separate(const JointExit &exit) {
  BasicBlock *block = exit.branch->getParent(), *latch = block->splitBasicBlock(exit.branch);
  BasicBlock *out = exit.branch->getSuccessor(exit.way_out);
  Instruction *jump = block->getTerminator();
  IRBuilder<>(jump).CreateCondBr(exit.first, exit.way_out ? latch : out, exit.way_out ? out : latch);
  jump->eraseFromParent();
  exit.branch->setCondition(exit.second);
  for (PHINode &phi : out->phis()) phi.addIncoming(phi.getIncomingValueForBlock(latch), block);
}

} // namespace

bool separate_counted_exits(Function &function) {
  const LoopInfo loops((DominatorTree(function)));
  SmallVector<JointExit> exits;
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (const std::optional<JointExit> exit = joint_exit_of(*loop)) exits.push_back(*exit);
  for_each(exits, separate);
  return !exits.empty();
}

} // namespace runnel::ir
