#include "simd/analysis/array_walks.h"

#include "simd/analysis/loop_steps.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// LLVM may add its terms in any order, and has instructions of its own for sums of bytes and of their products.
bool is_integer_sum(const PHINode &carried, const Loop &loop) {
  using namespace PatternMatch;
  const auto is_inside = [&](const User *user) { return loop.contains(cast<Instruction>(user)); };
  const Value *next = carried.getIncomingValueForBlock(loop.getLoopLatch());
  return match(next, m_c_Add(m_Specific(&carried), m_Value())) && count_if(carried.users(), is_inside) == 1 &&
         count_if(next->users(), is_inside) == 1;
}

/// Whether its trips are free to run side by side, and each access satisfies `walks`.
bool maps_arrays(const Loop &loop, function_ref<bool(const Instruction &access, const Value *address)> walks) {
  if (!loop.isInnermost() || !loop.getExitingBlock()) return false;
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
      return !may_feed_next_trip && walks(instruction, address);
    });
  });
}

} // namespace

bool counts_with(const Value *value, const PHINode &counter, const Loop &loop) {
  if (value == &counter) return true;
  const auto *step = dyn_cast<Instruction>(value);
  if (!step || !(isa<CastInst, GetElementPtrInst>(step) || step->getOpcode() == Instruction::Add)) return false;
  auto moving =
      make_filter_range(step->operands(), [&](const Value *operand) { return !loop.isLoopInvariant(operand); });
  return hasSingleElement(moving) && counts_with(*moving.begin(), counter, loop);
}

bool suits_loop_vectoriser(const Loop &loop, bool with_sums) {
  auto counters = make_filter_range(
      loop.getHeader()->phis(), [&](const PHINode &carried) { return !with_sums || !is_integer_sum(carried, loop); });
  const auto steps_by_one = [&](const PHINode &counter) {
    using namespace PatternMatch;
    return match(counter.getIncomingValueForBlock(loop.getLoopLatch()), m_Add(m_Specific(&counter), m_One()));
  };
  return !counters.empty() && all_of(counters, steps_by_one) &&
         maps_arrays(loop, [&](const Instruction &, const Value *address) {
           return any_of(counters, [&](const PHINode &counter) { return counts_with(address, counter, loop); });
         });
}

bool maps_short_records(const Loop &loop, const LoopInfo &loops) {
  constexpr int64_t longest_record = 4;
  LoopSteps steps(loop, loops);
  return all_of(loop.getHeader()->phis(), [&](const PHINode &carried) { return steps.of(&carried).has_value(); }) &&
         maps_arrays(loop, [&](const Instruction &access, const Value *address) {
           const auto size = static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
           const std::optional<int64_t> step = steps.of(address);
           return step && std::abs(*step) <= longest_record * size && (*step || isa<LoadInst>(access));
         });
}

} // namespace runnel::simd
