#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace runnel::ir {

/// LLVM's scalar evolution of a function, with the analyses that it needs.
struct TripCounts {
  explicit TripCounts(llvm::Function &function)
      : dominators(function), loops(dominators), library_facts(function.getParent()->getTargetTriple()),
        library(library_facts), assumptions(function), evolution(function, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl library_facts;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
};

/// Adds a counter of the trips, from 0, to a loop that has one latch.
inline llvm::PHINode *count_trips(const llvm::Loop &loop, llvm::IntegerType *type) {
  llvm::IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  llvm::PHINode *count = builder.CreatePHI(type, 2);
  builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  llvm::Value *next = builder.CreateAdd(count, llvm::ConstantInt::get(type, 1));
  for (llvm::BasicBlock *before : predecessors(loop.getHeader()))
    count->addIncoming(loop.contains(before) ? next : llvm::ConstantInt::get(type, 0), before);
  return count;
}

inline uint64_t size_of(const llvm::Loop &loop) {
  uint64_t instructions = 0;
  for (const llvm::BasicBlock *block : loop.blocks()) instructions += block->size();
  return instructions;
}

} // namespace runnel::ir
