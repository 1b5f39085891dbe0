#include "ir/scope_exits.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace runnel::ir {
namespace {

bool ends_a_life(const Instruction &step) {
  return isa<IntrinsicInst>(step) && cast<IntrinsicInst>(step).getIntrinsicID() == Intrinsic::lifetime_end;
}

/// Where a block goes after this store, if it does nothing else but end lives.
BasicBlock *way_on(BasicBlock &block, StoreInst &note) {
  Instruction &rest = *find_if_not(block, ends_a_life);
  if (&rest == &block.front()) return nullptr;
  if (isa<BranchInst>(rest)) return rest.getNumSuccessors() == 1 ? rest.getSuccessor(0) : nullptr;
  const auto *read = dyn_cast<LoadInst>(&rest);
  auto *fork = dyn_cast<SwitchInst>(block.getTerminator());
  if (!read || !fork || !read->isSimple() || read->getPointerOperand() != note.getPointerOperand() ||
      read->getType() != note.getValueOperand()->getType() || read->getNextNode() != fork ||
      fork->getCondition() != read || !read->hasOneUse())
    return nullptr;
  return fork->findCaseValue(cast<ConstantInt>(note.getValueOperand()))->getCaseSuccessor();
}

bool leave_directly(BranchInst &jump) {
  constexpr unsigned most_variables = 32; // Each way out gets a copy of their ends.
  auto *note = dyn_cast_or_null<StoreInst>(jump.getPrevNode());
  if (!note || jump.isConditional() || !isa<AllocaInst>(note->getPointerOperand()) ||
      !isa<ConstantInt>(note->getValueOperand()))
    return false;
  SmallVector<Instruction *> ends;
  bool has_changed = false;
  BasicBlock *block = jump.getSuccessor(0);
  for (size_t variables = 0;;) {
    BasicBlock *next = way_on(*block, *note);
    if (!next || isa<PHINode>(next->front())) break;
    variables += count_if(*block, ends_a_life);
    if (variables > most_variables) break;
    append_range(ends, make_pointer_range(make_filter_range(*block, ends_a_life)));
    if (isa<SwitchInst>(block->getTerminator())) {
      for (const Instruction *end : std::exchange(ends, {})) end->clone()->insertBefore(jump.getIterator());
      jump.setSuccessor(0, next);
      has_changed = true;
    }
    block = next;
  }
  return has_changed;
}

} // namespace

void straighten_scope_exits(Function &function) {
  bool has_changed = false;
  for (BasicBlock &block : function)
    if (auto *jump = dyn_cast<BranchInst>(block.getTerminator())) has_changed |= leave_directly(*jump);
  if (has_changed) EliminateUnreachableBlocks(function);
}

} // namespace runnel::ir
