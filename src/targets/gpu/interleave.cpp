#include "targets/gpu/interleave.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

using Values = SetVector<Value *>;

/// In lock step, only data can make work-items differ.
Values varying_values(Argument &position) {
  Values varying;
  varying.insert(&position);
  for (size_t next = 0; next < varying.size(); ++next) varying.insert_range(varying[next]->users());
  return varying;
}

bool is_hint(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->isAssumeLikeIntrinsic();
}

bool may_be_interleaved(const Instruction &instruction) {
  if (isa<AllocaInst>(instruction) || instruction.isAtomic() || instruction.isVolatile()) return false;
  const auto *call = dyn_cast<CallInst>(&instruction);
  return !call || isa<MemIntrinsic>(call) || is_hint(*call) || (call->doesNotAccessMemory() && !call->isInlineAsm());
}

/// Whether it changes seldom from one position to the next, as a test of bounds does.
bool is_smooth(Value *condition, const Values &varying) {
  Values inputs;
  inputs.insert(condition);
  for (size_t next = 0; next < inputs.size(); ++next) {
    auto *step = dyn_cast<Instruction>(inputs[next]);
    if (!step || !varying.contains(step)) continue;
    const auto *either = dyn_cast<PossiblyDisjointInst>(step);
    const bool is_gentle =
        isa<PHINode, SelectInst, FreezeInst, ICmpInst, ZExtInst, SExtInst, TruncInst, MinMaxIntrinsic>(step) ||
        isa<OverflowingBinaryOperator>(step) || (either && either->isDisjoint()) ||
        (step->isBitwiseLogicOp() && step->getType()->isIntegerTy(1));
    if (!is_gentle) return false;
    inputs.insert_range(step->operand_values());
  }
  return true;
}

bool is_biased(const BranchInst &branch) {
  uint64_t taken = 0, other = 0;
  return extractBranchWeights(branch, taken, other) && std::max(taken, other) > 100 * std::min(taken, other);
}

bool can_diverge_safely(Function &item, const Values &varying) {
  df_iterator_default_set<BasicBlock *> after_stores;
  for (Instruction &instruction : instructions(item))
    if (instruction.mayWriteToMemory() && !is_hint(instruction))
      for ([[maybe_unused]] BasicBlock *block : depth_first_ext(instruction.getParent(), after_stores)) {
      }
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  return all_of(item, [&](BasicBlock &block) {
    if (!varying.contains(block.getTerminator())) return true;
    const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    const Loop *loop = loops.getLoopFor(&block);
    if (!branch || after_stores.contains(&block) || (loop && loop->isLoopExiting(&block))) return false;
    return is_biased(*branch) || is_smooth(branch->getCondition(), varying);
  });
}

unsigned count_for(const Values &varying, const Tuning &tuning) {
  if (varying.size() > tuning.size_for_half_as_many) return 1;
  return varying.size() > tuning.size_for_most_items ? tuning.most_items / 2 : tuning.most_items;
}

class Interleaver {
public:
  Interleaver(Argument &position, unsigned count, unsigned stride)
      : function_(*position.getParent()), varying_(varying_values(position)), others_(count - 1) {
    IRBuilder<> builder(&function_.getEntryBlock().front());
    for (const auto [index, values] : enumerate(others_))
      values[&position] = builder.CreateAdd(&position, builder.getInt32((index + 1) * stride), "", true, true);
  }

  void run() {
    SmallVector<BranchInst *> branches;
    for (Value *value : drop_begin(varying_)) {
      if (auto *branch = dyn_cast<BranchInst>(value))
        branches.push_back(branch);
      else
        repeat(*cast<Instruction>(value));
    }
    for (const auto &values : others_)
      for (const auto &[original, copy] : values)
        if (isa<Instruction>(original))
          for (Use &operand : cast<Instruction>(copy)->operands())
            if (Value *own = values.lookup(operand)) operand.set(own);
    BasicBlock *parted = BasicBlock::Create(function_.getContext(), "parted", &function_);
    ReturnInst::Create(function_.getContext(), ConstantInt::getFalse(function_.getContext()), parted);
    for (BranchInst *branch : branches) leave_unless_all_agree(*branch, *parted);
  }

private:
  void repeat(Instruction &original) {
    for (auto &values : reverse(others_)) {
      Instruction *copy = original.clone();
      copy->insertAfter(original.getIterator());
      values[&original] = copy;
    }
  }

  void leave_unless_all_agree(BranchInst &branch, BasicBlock &parted) {
    BasicBlock *block = branch.getParent(), *rest = block->splitBasicBlock(&branch);
    block->getTerminator()->eraseFromParent();
    IRBuilder<> builder(block);
    Value *differ = builder.getFalse();
    for (const auto &values : others_)
      differ = builder.CreateOr(builder.CreateXor(values.lookup(branch.getCondition()), branch.getCondition()), differ);
    builder.CreateCondBr(differ, &parted, rest, MDBuilder(block->getContext()).createUnlikelyBranchWeights());
  }

  Function &function_;
  Values varying_;
  /// For each work-item but the first, its own form of each varying value.
  std::vector<MapVector<Value *, Value *>> others_;
};

} // namespace

Interleaved interleave(Function &item, unsigned position, unsigned stride, const Tuning &tuning) {
  const Values varying = varying_values(*item.getArg(position));
  const unsigned count = count_for(varying, tuning);
  if (count == 1 || !all_of(instructions(item), may_be_interleaved) || !can_diverge_safely(item, varying)) return {};
  ValueToValueMapTy unused;
  Function *copy = CloneFunction(&item, unused);
  Interleaver(*copy->getArg(position), count, stride).run();
  return {copy, count};
}

} // namespace runnel::gpu
