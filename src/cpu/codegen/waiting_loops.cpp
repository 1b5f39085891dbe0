#include "cpu/codegen/waiting_loops.h"

#include "cpu/codegen/item_signature.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

/// A compare-and-exchange that is tried again with a fresh value fails only because another one succeeded.
bool is_retry(const Loop &loop) {
  const auto retries = [&](const Instruction &instruction) {
    const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
    return exchange && !loop.isLoopInvariant(exchange->getCompareOperand());
  };
  return loop.isInnermost() && any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, retries); });
}

bool polls(const Instruction &instruction) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    const auto *amount = dyn_cast<ConstantInt>(update->getValOperand());
    const bool adds = update->getOperation() == AtomicRMWInst::Add || update->getOperation() == AtomicRMWInst::Sub;
    if (adds && !(amount && amount->isZero())) return false;
  }
  return instruction.isAtomic() && !instruction.use_empty();
}

/// The headers of the loops that read an atomic and have no bound on their trips.
SetVector<BasicBlock *> waiting_loops(Function &item) {
  SetVector<BasicBlock *> headers;
  if (none_of(instructions(item), polls)) return headers;
  DominatorTree dominators(item);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl library_facts(item.getParent()->getTargetTriple());
  TargetLibraryInfo library(library_facts);
  AssumptionCache assumptions(item);
  ScalarEvolution evolution(item, library, assumptions, dominators, loops);
  for (const Instruction &instruction : make_filter_range(instructions(item), polls)) {
    for (const Loop *loop = loops.getLoopFor(instruction.getParent()); loop && !is_retry(*loop);
         loop = loop->getParentLoop())
      if (isa<SCEVCouldNotCompute>(evolution.getSymbolicMaxBackedgeTakenCount(loop))) headers.insert(loop->getHeader());
  }
  return headers;
}

template <class... Values>
Value *call_convergent(IRBuilder<> &builder, StringRef name, Type *result, Values *...arguments) {
  Module &module = *builder.GetInsertBlock()->getModule();
  CallInst *call =
      builder.CreateCall(module.getOrInsertFunction(name, result, arguments->getType()...), {arguments...});
  call->getCalledFunction()->setConvergent();
  call->setDoesNotThrow();
  return call;
}

/// Calls the host once for all the work-items that are here. The lane is an argument so that only one makes the call.
void give_way_before(Instruction &place, StringRef host_function) {
  IRBuilder<> builder(&place);
  call_convergent(builder, "__runnel_sub_group_barrier", builder.getVoidTy());
  Value *here = call_convergent(builder, "__runnel_sub_group_ballot", builder.getInt64Ty(), builder.getTrue());
  Value *first = builder.CreateBinaryIntrinsic(Intrinsic::cttz, here, builder.getFalse());
  Value *lane = builder.CreateAnd(param(*place.getFunction(), simd::Param::Linear), sub_group_size() - 1);
  Value *is_first = builder.CreateICmpEQ(lane, builder.CreateTrunc(first, lane->getType()));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_first, &place, false));
  call_convergent(builder, host_function, builder.getVoidTy(), lane);
  builder.SetInsertPoint(&place);
  call_convergent(builder, "__runnel_sub_group_barrier", builder.getVoidTy());
}

void skip_other_sub_groups(Function &item) {
  Instruction &start = *item.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  IRBuilder<> builder(&start);
  Value *own = builder.CreateLShr(param(item, simd::Param::Linear), Log2_32(sub_group_size()));
  Value *wanted = ItemSignature::at(item, ItemSignature::index(ItemSignature::SubGroup));
  Value *is_other = builder.CreateICmpNE(own, builder.CreateTrunc(wanted, own->getType()));
  ReplaceInstWithInst(SplitBlockAndInsertIfThen(is_other, &start, true), ReturnInst::Create(item.getContext()));
}

} // namespace

bool give_way_in_waiting_loops(Function &item) {
  const SetVector<BasicBlock *> headers = waiting_loops(item);
  if (headers.empty()) return false;
  for (BasicBlock *header : headers) give_way_before(*header->getFirstInsertionPt(), "__runnel_yield");
  SmallVector<Instruction *> barriers;
  for (Instruction &instruction : instructions(item))
    if (simd::primitive_of(instruction) == simd::Primitive::Barrier) barriers.push_back(&instruction);
  for (Instruction *barrier : barriers) {
    give_way_before(*barrier, "__runnel_await_group");
    barrier->eraseFromParent();
  }
  skip_other_sub_groups(item);
  return true;
}

} // namespace runnel::cpu
