#include "instrument/screen/doubts.h"

#include "ir/helpers.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace runnel::check {
namespace {

/// Whether it is `for (...; k < n; k++)`, which ends whatever goes wrong in it.
bool only_counts(const Loop &loop) {
  CmpPredicate predicate;
  Value *counter = nullptr, *bound = nullptr;
  BasicBlock *body = nullptr, *exit = nullptr;
  if (!loop.getLoopLatch() ||
      !match(loop.getHeader()->getTerminator(), m_Br(m_ICmp(predicate, m_Value(counter), m_Value(bound)), body, exit)))
    return false;
  const auto *phi = dyn_cast<PHINode>(counter);
  return ICmpInst::isLT(predicate) && !loop.contains(exit) && loop.isLoopInvariant(bound) && phi &&
         phi->getParent() == loop.getHeader() &&
         match(phi->getIncomingValueForBlock(loop.getLoopLatch()), m_Add(m_Specific(phi), m_One()));
}

struct BackEdge {
  BasicBlock *latch, *header;
  Value *bound;                      ///< Null unless its loop only counts.
  SmallVector<BasicBlock *> entries; ///< None for a loop that can be entered in the middle.
};

SmallVector<BackEdge> back_edges_of(Function &function) {
  const LoopInfo loops{DominatorTree(function)};
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> found;
  FindFunctionBackedges(function, found);
  SmallVector<BackEdge> edges;
  for (const auto &[latch, header] : found) {
    BackEdge &edge = edges.emplace_back(BackEdge{const_cast<BasicBlock *>(latch), const_cast<BasicBlock *>(header)});
    const Loop *loop = loops.getLoopFor(header);
    if (!loops.isLoopHeader(header) || !loop->contains(latch)) continue;
    if (only_counts(*loop)) edge.bound = cast<ICmpInst>(header->getTerminator()->getOperand(0))->getOperand(1);
    for (BasicBlock *from : predecessors(edge.header))
      if (!loop->contains(from)) edge.entries.push_back(from);
  }
  return edges;
}

SetVector<Instruction *> points_of_no_return(Function &function) {
  SetVector<Instruction *> points;
  for (Instruction &instruction : instructions(function)) {
    const StringRef name = builtin_name(instruction);
    if (isa<ReturnInst>(instruction) || ir::helper_called_by(instruction) || name == "barrier" ||
        name.starts_with("work_group_"))
      points.insert(&instruction);
  }
  for (const BackEdge &edge : back_edges_of(function)) {
    if (!edge.bound) points.insert(edge.latch->getTerminator());
    // A wrong bound would make even a loop that counts long.
    if (edge.bound && !isa<Constant>(edge.bound))
      for (BasicBlock *entry : edge.entries) points.insert(entry->getTerminator());
  }
  return points;
}

void gather_in(Workshop &shop, Function &function) {
  IRBuilder<> &builder = shop.builder;
  const auto is_doubt = [](Instruction &instruction) { return as_marker(&instruction, Marker::Doubt) != nullptr; };
  const auto doubts = to_vector(make_pointer_range(make_filter_range(instructions(function), is_doubt)));
  if (doubts.empty()) return;
  Value *any = shop.create_variable(function, builder.getFalse());
  for (Instruction *doubt : doubts) {
    builder.SetInsertPoint(doubt);
    builder.CreateStore(builder.CreateOr(builder.CreateLoad(builder.getInt1Ty(), any), doubt->getOperand(0)), any);
    doubt->eraseFromParent();
  }
  for (Instruction *point : points_of_no_return(function)) {
    builder.SetInsertPoint(point);
    Value *so_far = builder.CreateLoad(builder.getInt1Ty(), any);
    builder.CreateStore(builder.getFalse(), any);
    shop.enter_if(so_far);
    shop.call_reporting_hook("suspect", builder.getVoidTy(), {});
  }
}

} // namespace

void add_provable_doubts(Workshop &shop, std::vector<CallInst *> &tests) {
  for (Instruction &instruction : instructions(shop.kernel)) {
    CallInst *doubt = as_marker(&instruction, Marker::Doubt);
    if (!doubt || doubt->getArgOperand(1) == shop.builder.getTrue()) continue;
    shop.builder.SetInsertPoint(doubt);
    doubt->setArgOperand(0, shop.add_test(tests, doubt->getArgOperand(0), doubt->getArgOperand(1)));
  }
}

void limit_trips(Workshop &shop) {
  constexpr uint32_t most_trips = 1 << 25;
  IRBuilder<> &builder = shop.builder;
  for (Function *function : shop.functions)
    for (const BackEdge &edge : back_edges_of(*function)) {
      if (edge.bound) continue;
      Value *trips = shop.create_variable(*function, builder.getInt32(0));
      for (BasicBlock *entry : edge.entries)
        IRBuilder<>(entry->getTerminator()).CreateStore(builder.getInt32(0), trips);
      builder.SetInsertPoint(edge.latch->getTerminator());
      Value *next = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), trips), builder.getInt32(1));
      builder.CreateStore(next, trips);
      shop.doubt(builder.CreateICmpUGT(next, builder.getInt32(most_trips)));
    }
}

void gather_doubts(Workshop &shop) {
  for (Function *function : shop.functions) gather_in(shop, *function);
}

} // namespace runnel::check
