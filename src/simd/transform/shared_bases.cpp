#include "simd/transform/shared_bases.h"

#include "simd/analysis/address_form.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace runnel::simd {

bool share_address_bases(Function &function, bool small_objects) {
  constexpr unsigned offset_bits = 24; // What a GPU's instruction holds.
  struct Leader {
    Instruction *access = nullptr;
    uint64_t constant = 0;
  };
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  std::map<std::pair<const Loop *, decltype(AddressForm::terms)>, Leader> leaders;
  SmallVector<WeakTrackingVH> replaced;
  for (const DomTreeNode *node : depth_first(dominators.getRootNode()))
    for (Instruction &access : *node->getBlock()) {
      Value *address = getLoadStorePointerOperand(&access);
      if (!address || !isa<GetElementPtrInst>(address)) continue;
      const AddressForm form(address, small_objects);
      if (form.terms.size() == 1) continue;
      Leader &leader = leaders[{loops.getLoopFor(access.getParent()), form.terms}];
      const auto distance = static_cast<int64_t>(form.constant - leader.constant);
      if (!leader.access || !isInt<offset_bits>(distance) || !dominators.dominates(leader.access, &access)) {
        leader = {&access, form.constant};
        continue;
      }
      IRBuilder<> builder(&access);
      access.setOperand(isa<StoreInst>(access),
                        builder.CreatePtrAdd(getLoadStorePointerOperand(leader.access), builder.getInt64(distance)));
      replaced.emplace_back(address);
    }
  const bool has_changed = !replaced.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
  return has_changed;
}

} // namespace runnel::simd
