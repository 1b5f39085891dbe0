#include "targets/gpu/polling.h"

#include "ir/helpers.h"
#include "ir/spir.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::gpu {

bool may_poll_other_groups(Function &entry, const Target &target) {
  const DominatorTree dominators(entry);
  const LoopInfo loops(dominators);
  const auto polls = [&](const Instruction &access) {
    if (!isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(access) || !(access.isAtomic() || access.isVolatile()) ||
        access.use_empty())
      return false;
    const Value *object = getUnderlyingObject(access.getOperand(0));
    const bool may_repeat = access.getFunction() != &entry || loops.getLoopFor(access.getParent());
    return may_repeat && !isa<AllocaInst>(object) &&
           object->getType()->getPointerAddressSpace() != target.address_space(spir::Local);
  };
  return any_of(ir::call_tree(entry), [&](Function *function) { return any_of(instructions(*function), polls); });
}

} // namespace runnel::gpu
