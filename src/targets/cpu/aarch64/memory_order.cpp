#include "targets/cpu/aarch64/memory_order.h"

#include "ir/spir.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

void strengthen(Instruction &atomic) {
  const auto at_least = [](AtomicOrdering present, AtomicOrdering wanted) {
    return getMergedAtomicOrdering(present, wanted);
  };
  if (auto *update = dyn_cast<AtomicRMWInst>(&atomic)) {
    update->setOrdering(at_least(update->getOrdering(), AtomicOrdering::AcquireRelease));
  } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
    exchange->setSuccessOrdering(at_least(exchange->getSuccessOrdering(), AtomicOrdering::AcquireRelease));
    exchange->setFailureOrdering(at_least(exchange->getFailureOrdering(), AtomicOrdering::Acquire));
  } else if (auto *load = dyn_cast<LoadInst>(&atomic); load && load->getOrdering() == AtomicOrdering::Monotonic) {
    load->setOrdering(AtomicOrdering::Acquire);
  } else if (auto *store = dyn_cast<StoreInst>(&atomic); store && store->getOrdering() == AtomicOrdering::Monotonic) {
    store->setOrdering(AtomicOrdering::Release);
  }
}

/// One thread runs a whole group, so local and private memory need no order.
bool may_be_flag(Instruction &access) {
  if (!isa<LoadInst, StoreInst>(access) || !access.isVolatile() || getLoadStoreType(&access)->isVectorTy())
    return false;
  const unsigned space = getLoadStoreAddressSpace(&access);
  return space == spir::Global || space == spir::Generic;
}

} // namespace

void strengthen_memory_order(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (instruction.isAtomic())
      strengthen(instruction);
    else if (may_be_flag(instruction) && isa<LoadInst>(instruction)) // Unlike an atomic, it may be unaligned.
      IRBuilder<>(instruction.getNextNode()).CreateFence(AtomicOrdering::Acquire);
    else if (may_be_flag(instruction))
      IRBuilder<>(&instruction).CreateFence(AtomicOrdering::Release);
  }
}

} // namespace runnel::cpu
