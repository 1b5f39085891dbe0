#include "simd/transform/canonical_form.h"

#include "ir/reducible_loops.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace runnel::simd {

static void unify_exits(Function &function) {
  BasicBlock *exit = BasicBlock::Create(function.getContext(), "exit", &function);
  Type *type = function.getReturnType();
  PHINode *result = type->isVoidTy() ? nullptr : PHINode::Create(type, 1, "result", exit);
  for (BasicBlock &block : function) {
    Instruction *end = block.getTerminator();
    if (!isa_and_nonnull<ReturnInst, UnreachableInst>(end)) continue;
    if (result) result->addIncoming(isa<ReturnInst>(end) ? end->getOperand(0) : Constant::getNullValue(type), &block);
    end->eraseFromParent();
    BranchInst::Create(exit, &block);
  }
  ReturnInst::Create(function.getContext(), result, exit);
}

/// LLVM's tree of ranges asks questions that split data evenly, which no processor predicts, and lanes run all of it.
/// From a chain of equalities, LLVM makes a switch again wherever that stays a branch.
static void chain_cases(SwitchInst &choice) {
  IRBuilder<> builder(&choice);
  BasicBlock *fork = choice.getParent(), *otherwise = choice.getDefaultDest();
  const auto arrive = [&](BasicBlock &target, BasicBlock *from) {
    for (PHINode &phi : target.phis()) {
      Value *input = phi.getIncomingValueForBlock(fork);
      phi.removeIncomingValueIf([&](unsigned index) { return phi.getIncomingBlock(index) == fork; }, false);
      phi.addIncoming(input, from);
    }
  };
  MapVector<BasicBlock *, SmallVector<ConstantInt *>> cases;
  for (const auto &entry : choice.cases())
    if (entry.getCaseSuccessor() != otherwise) cases[entry.getCaseSuccessor()].push_back(entry.getCaseValue());
  for (const auto &[target, values] : cases) {
    Value *matches = builder.CreateOr(
        map_to_vector(values, [&](ConstantInt *value) { return builder.CreateICmpEQ(choice.getCondition(), value); }));
    BasicBlock *next = BasicBlock::Create(fork->getContext(), "", fork->getParent(), otherwise);
    builder.CreateCondBr(matches, target, next);
    arrive(*target, builder.GetInsertBlock());
    builder.SetInsertPoint(next);
  }
  builder.CreateBr(otherwise);
  arrive(*otherwise, builder.GetInsertBlock());
  choice.eraseFromParent();
}

static void split_latches(Function &function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> back_edges;
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (!loop->getLoopLatch()->getSingleSuccessor()) back_edges.emplace_back(loop->getLoopLatch(), loop->getHeader());
  for (const auto [latch, header] : back_edges) SplitEdge(latch, header);
}

void make_canonical(Function &function, ir::PassRunner &passes) {
  unify_exits(function);
  for (BasicBlock &block : function) ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(function);
  constexpr unsigned most_chained_cases = 16;
  for (BasicBlock &block : function)
    if (auto *fork = dyn_cast<SwitchInst>(block.getTerminator()); fork && fork->getNumCases() <= most_chained_cases)
      chain_cases(*fork);
  ir::make_loops_reducible(function, passes);
  passes.run(function, "lower-switch,loop-simplify,lcssa");
  split_latches(function);
}

} // namespace runnel::simd
