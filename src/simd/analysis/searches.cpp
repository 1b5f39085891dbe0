#include "simd/analysis/searches.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::simd {
namespace {

bool is_carried(const Value *value, const Loop &loop) {
  return isa<PHINode>(value) && cast<PHINode>(value)->getParent() == loop.getHeader();
}

/// These values, and what they are computed from within one trip, up to the loads.
SetVector<const Value *> arithmetic_sources(ArrayRef<const Value *> results, const Loop &loop) {
  SetVector<const Value *> values(from_range, results);
  for (size_t next = 0; next < values.size(); ++next)
    if (const auto *step = dyn_cast<Instruction>(values[next]);
        step && loop.contains(step) && !step->mayReadFromMemory() && !is_carried(step, loop))
      values.insert_range(step->operand_values());
  return values;
}

} // namespace

int64_t search_stack_elements(const Loop &loop, const ShapeAnalysis &group) {
  SmallVector<const Value *> exit_tests;
  for (const BasicBlock *block : loop.blocks())
    if (loop.isLoopExiting(block)) exit_tests.push_back(block->getTerminator()->getOperand(0));
  const SetVector<const Value *> deciding = arithmetic_sources(exit_tests, loop);
  const auto is_depth = [&](const Value *value) {
    return is_carried(value, loop) && !group.is_uniform(value) && deciding.contains(value);
  };
  uint64_t most = 0;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &store : make_filter_range(*block, IsaPred<StoreInst>)) {
      const Value *address = getLoadStorePointerOperand(&store);
      const auto *array = dyn_cast<AllocaInst>(getUnderlyingObject(address));
      if (!array || none_of(arithmetic_sources(address, loop), is_depth)) continue;
      const DataLayout &layout = store.getDataLayout();
      most = std::max(most, array->getAllocationSize(layout)->getFixedValue() /
                                std::max<uint64_t>(layout.getTypeStoreSize(getLoadStoreType(&store)), 1));
    }
  return static_cast<int64_t>(most);
}

} // namespace runnel::simd
