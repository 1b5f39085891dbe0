#include "targets/cpu/lone_items.h"

#include "simd/item_function.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::cpu {

bool has_lone_items(const LaunchFacts &facts) {
  return (facts.merged_size[0] ? facts.merged_size : facts.local_size) == std::array<uint64_t, 3>{1, 1, 1};
}

void drop_barriers(Function &item) {
  constexpr uint64_t local_fence = 1;
  for (Instruction &barrier : make_early_inc_range(instructions(item))) {
    if (simd::primitive_of(barrier) != simd::Primitive::Barrier) continue;
    const auto *flags = dyn_cast<ConstantInt>(barrier.getOperand(0));
    if (!flags || flags->getZExtValue() > local_fence)
      IRBuilder<>(&barrier).CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
    barrier.eraseFromParent();
  }
}

} // namespace runnel::cpu
