#include "simd/transform/invariant_loads.h"

#include "simd/memory_class.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace runnel::simd {
namespace {

void sink(Instruction &broadcast, const LoadInst &load) {
  DenseMap<BasicBlock *, Instruction *> first_users;
  for (User *user : broadcast.users()) {
    auto *instruction = cast<Instruction>(user);
    Instruction *&first = first_users[instruction->getParent()];
    if (!first || instruction->comesBefore(first)) first = instruction;
  }
  for (const auto [block, first] : first_users) {
    IRBuilder<> builder(first);
    Value *copy = builder.CreateVectorSplat(cast<VectorType>(broadcast.getType())->getElementCount(),
                                            builder.Insert(load.clone()));
    broadcast.replaceUsesWithIf(copy, [&](Use &use) { return cast<Instruction>(use.getUser())->getParent() == block; });
  }
}

} // namespace

void sink_surplus_broadcasts(Function &function, unsigned registers) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    BasicBlock *before = loop->getLoopPredecessor();
    if (!before) continue;
    SmallVector<std::pair<Instruction *, LoadInst *>> hoisted;
    for (Instruction &broadcast : *before) {
      auto *load = isa<ShuffleVectorInst>(broadcast) ? dyn_cast_or_null<LoadInst>(getSplatValue(&broadcast)) : nullptr;
      const auto is_inside = [&](User *user) { return !isa<PHINode>(user) && loop->contains(cast<Instruction>(user)); };
      if (load && load->isSimple() && load->getParent() == before && all_of(broadcast.users(), is_inside))
        hoisted.emplace_back(&broadcast, load);
    }
    if (hoisted.size() <= registers / 2) continue;

    DenseMap<const MDNode *, const Instruction *> writers; // One of each class, and the last one in `before`.
    const auto note_writers = [&](const BasicBlock *block) {
      for (const Instruction &instruction : *block)
        if (instruction.mayWriteToMemory()) writers[instruction.getMetadata(LLVMContext::MD_tbaa)] = &instruction;
    };
    note_writers(before);
    for_each(loop->blocks(), note_writers);
    for (const auto [broadcast, load] : hoisted) {
      const auto changes_it = [&](const auto &entry) {
        const Instruction *writer = entry.second;
        return may_overlap(*writer, *load) && (writer->getParent() != before || load->comesBefore(writer));
      };
      if (none_of(writers, changes_it)) sink(*broadcast, *load);
    }
  }
}

} // namespace runnel::simd
