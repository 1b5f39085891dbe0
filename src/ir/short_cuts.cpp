#include "ir/short_cuts.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace runnel::ir {

SmallVector<Run> find_runs(Function &function, function_ref<bool(const Instruction &)> is_member, size_t longest) {
  SmallVector<Run> runs;
  Run run;
  const auto is_of_run = [&](Value *input) { return run.contains(dyn_cast<Instruction>(input)); };
  for (BasicBlock &block : function)
    for (Instruction &step : block) {
      const bool joins = is_member(step);
      if (!run.empty() && (joins ? run[0]->getType() != step.getType() || run.size() == longest
                                 : step.isTerminator() || any_of(step.operands(), is_of_run)))
        runs.push_back(std::exchange(run, {}));
      if (joins) run.insert(&step);
    }
  return runs;
}

void add_short_cut(const Run &run, Value *is_rare, function_ref<Value *(IRBuilder<> &, Instruction &)> cheaply) {
  Instruction *rest = run.back()->getNextNode(), *rare_end = nullptr, *usual_end = nullptr;
  SplitBlockAndInsertIfThenElse(is_rare, rest, &rare_end, &usual_end,
                                MDBuilder(rest->getContext()).createUnlikelyBranchWeights());
  const auto is_outside = [&](const Use &use) { return !run.contains(cast<Instruction>(use.getUser())); };
  IRBuilder<> builder(usual_end);
  for (Instruction *member : run) {
    member->moveBefore(rare_end->getIterator());
    builder.SetCurrentDebugLocation(member->getDebugLoc());
    Value *result = cheaply(builder, *member);
    if (none_of(member->uses(), is_outside)) continue;
    PHINode *merged = PHINode::Create(member->getType(), 2, "", rest->getParent()->begin());
    member->replaceUsesWithIf(merged, is_outside);
    merged->addIncoming(member, rare_end->getParent());
    merged->addIncoming(result, usual_end->getParent());
  }
}

} // namespace runnel::ir
