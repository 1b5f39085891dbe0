#include "ir/rehearsal.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::ir {
namespace {

class Rehearsal {
public:
  Rehearsal(const Loop &loop, const LoopInfo &loops, const PostDominatorTree &joins,
            const SmallPtrSetImpl<const Value *> &indices, uint64_t budget)
      : loop_(loop), loops_(loops), joins_(joins), indices_(indices), budget_(budget) {}

  uint64_t left = 0;

  /// Up to `end`, or out of the loop. `from` is null where two ways have met.
  bool run(const BasicBlock *from, BasicBlock *block, const BasicBlock *end) {
    while (block != end && loop_.contains(block)) {
      if (!evaluate(from, *block)) return false;
      const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
      if (!branch) return false;
      const Constant *condition = branch->isConditional() ? known(branch->getCondition()) : nullptr;
      from = block;
      if (branch->isUnconditional() || condition) {
        block = branch->getSuccessor(condition && condition->isNullValue());
        continue;
      }
      const DomTreeNode *meeting = joins_[block]->getIDom();
      BasicBlock *join = meeting ? meeting->getBlock() : nullptr;
      if (!join || loops_.getLoopFor(join) != loops_.getLoopFor(block) ||
          loops_.getLoopFor(block)->isLoopExiting(block) ||
          !all_of(successors(block), [&](BasicBlock *side) { return run(block, side, join); }))
        return false;
      from = nullptr;
      block = join;
    }
    return !end || block == end;
  }

private:
  /// The unroller makes each of them before it folds any.
  static constexpr uint64_t steps_per_instruction = 4;

  Constant *known(Value *value) const {
    const bool is_number = isa<ConstantInt>(value) || (isa<ConstantData>(value) && value->getType()->isVectorTy());
    return is_number ? cast<Constant>(value) : values_.lookup(value);
  }

  bool evaluate(const BasicBlock *from, BasicBlock &block) {
    SmallVector<Constant *> incoming;
    for (const PHINode &phi : block.phis())
      incoming.push_back(from ? known(phi.getIncomingValueForBlock(from)) : nullptr);
    for (const auto [phi, value] : zip(block.phis(), incoming)) values_[&phi] = value;
    for (Instruction &instruction : block) {
      Constant *&value = values_[&instruction];
      if (!isa<PHINode>(instruction)) {
        const auto operands = to_vector(map_range(instruction.operands(), [&](Value *operand) {
          return isa<Function>(operand) ? cast<Constant>(operand) : known(operand);
        }));
        const bool folds = instruction.getType()->isIntOrIntVectorTy() && !is_contained(operands, nullptr);
        value = folds ? ConstantFoldInstOperands(&instruction, operands, instruction.getDataLayout()) : nullptr;
        if (!isa_and_nonnull<ConstantInt>(value) && !instruction.getType()->isVectorTy()) value = nullptr;
      }
      if (!value && indices_.contains(&instruction)) return false;
      left += !value && !instruction.isTerminator();
    }
    steps_ += block.size();
    return left <= budget_ && steps_ <= steps_per_instruction * budget_;
  }

  const Loop &loop_;
  const LoopInfo &loops_;
  const PostDominatorTree &joins_;
  const SmallPtrSetImpl<const Value *> &indices_;
  uint64_t budget_, steps_ = 0;
  DenseMap<const Value *, Constant *> values_;
};

} // namespace

std::optional<uint64_t> rehearse(const Loop &loop, const LoopInfo &loops, const PostDominatorTree &joins,
                                 const SmallPtrSetImpl<const Value *> &indices, uint64_t budget) {
  Rehearsal rehearsal(loop, loops, joins, indices, budget);
  if (!rehearsal.run(loop.getLoopPredecessor(), loop.getHeader(), nullptr)) return std::nullopt;
  return rehearsal.left;
}

} // namespace runnel::ir
