#include "ir/reducible_loops.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace runnel::ir {

bool has_irreducible_loops(Function &function, const LoopInfo &loops) {
  ReversePostOrderTraversal<Function *> order(&function);
  return containsIrreducibleCFG<BasicBlock *>(order, loops);
}

/// Where one block branches to two entries of its own cycle, LLVM 22 drops the phis' values for one of the edges.
static void split_double_back_edges(Function &function) {
  CycleInfo cycles;
  cycles.compute(function);
  SmallVector<Instruction *> branches;
  for (BasicBlock &block : function)
    for (const Cycle *cycle = cycles.getCycle(&block); cycle; cycle = cycle->getParentCycle())
      if (count_if(successors(&block), [&](BasicBlock *target) { return cycle->isEntry(target); }) > 1) {
        branches.push_back(block.getTerminator());
        break;
      }
  for (Instruction *branch : branches)
    for (unsigned edge = 0; edge < branch->getNumSuccessors(); ++edge) SplitCriticalEdge(branch, edge);
}

void make_loops_reducible(Function &function, PassRunner &passes) {
  if (!has_irreducible_loops(function, LoopInfo(DominatorTree(function)))) return;
  passes.run(function, "lower-switch");
  split_double_back_edges(function);
  passes.run(function, "fix-irreducible");
}

void join_back_edges(Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> edges;
  FindFunctionBackedges(function, edges);
  MapVector<const BasicBlock *, SmallSetVector<BasicBlock *, 2>> latches;
  for (const auto &[latch, header] : edges) latches[header].insert(const_cast<BasicBlock *>(latch));
  for (const auto &[header, ways] : latches) {
    if (ways.size() == 1) continue;
    BasicBlock *latch = SplitBlockPredecessors(const_cast<BasicBlock *>(header), ways.getArrayRef(), ".again");
    for (BasicBlock *way : ways)
      if (MDNode *pragmas = way->getTerminator()->getMetadata(LLVMContext::MD_loop)) {
        latch->getTerminator()->setMetadata(LLVMContext::MD_loop, pragmas);
        way->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
      }
  }
}

} // namespace runnel::ir
