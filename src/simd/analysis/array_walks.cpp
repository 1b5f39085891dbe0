#include "simd/analysis/array_walks.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::simd {

bool counts_with(const Value *value, const PHINode &counter, const Loop &loop) {
  if (value == &counter) return true;
  const auto *step = dyn_cast<Instruction>(value);
  if (!step || !(isa<CastInst, GetElementPtrInst>(step) || step->getOpcode() == Instruction::Add)) return false;
  auto moving =
      make_filter_range(step->operands(), [&](const Value *operand) { return !loop.isLoopInvariant(operand); });
  return hasSingleElement(moving) && counts_with(*moving.begin(), counter, loop);
}

bool suits_loop_vectoriser(const Loop &loop) {
  if (!loop.isInnermost() || !loop.getExitingBlock() || !hasSingleElement(loop.getHeader()->phis())) return false;
  const PHINode &counter = *loop.getHeader()->phis().begin();
  using namespace PatternMatch;
  if (!match(counter.getIncomingValueForBlock(loop.getLoopLatch()), m_Add(m_Specific(&counter), m_One()))) return false;
  DenseMap<const MDNode *, const Instruction *> stores; // By class.
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &store : make_filter_range(*block, IsaPred<StoreInst>))
      stores[store.getMetadata(LLVMContext::MD_tbaa)] = &store;
  return all_of(loop.blocks(), [&](const BasicBlock *block) {
    return all_of(*block, [&](const Instruction &instruction) {
      if (instruction.getType()->isVectorTy() || instruction.isAtomic()) return false;
      const Value *address = getLoadStorePointerOperand(&instruction);
      if (!address) return !instruction.mayReadOrWriteMemory();
      const Instruction *store = stores.lookup(instruction.getMetadata(LLVMContext::MD_tbaa));
      const bool may_feed_next_trip = store && getLoadStorePointerOperand(store) != address;
      return !may_feed_next_trip && counts_with(address, counter, loop);
    });
  });
}

} // namespace runnel::simd
