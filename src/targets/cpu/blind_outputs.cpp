#include "targets/cpu/blind_outputs.h"

#include "ir/forks.h"
#include "ir/helpers.h"
#include "ir/spir.h"
#include "targets/cpu/item_signature.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

/// What may differ between two launches with the same range and values. That includes floats, which two copies of the
/// same code may fuse differently.
class Dependence {
public:
  explicit Dependence(Function &item) : later_(item) {
    for (const Instruction &source : instructions(item))
      if (source.mayReadFromMemory() || source.getType()->isFPOrFPVectorTy() || isa<PtrToIntInst>(source) ||
          (isa<ICmpInst>(source) && source.getOperand(0)->getType()->isPtrOrPtrVectorTy()) ||
          (isa<CallInst>(source) && !isa<IntrinsicInst>(source)))
        values_.insert(&source);
    for (const ItemSignature::Scalar which : {ItemSignature::Arena, ItemSignature::Frame, ItemSignature::OwnedSums})
      values_.insert(ItemSignature::at(item, ItemSignature::index(which)));
    for (size_t next = 0; next < values_.size(); ++next) {
      values_.insert_range(values_[next]->users());
      if (const auto *branch = dyn_cast<Instruction>(values_[next]); branch && branch->isTerminator())
        add_sides_of(*branch->getParent());
    }
  }

  bool steers(const StoreInst &store) const {
    return values_.contains(store.getPointerOperand()) || blocks_.contains(store.getParent());
  }

private:
  void add_sides_of(const BasicBlock &fork) {
    const BasicBlock *join = later_.getNode(&fork)->getIDom()->getBlock();
    if (join) values_.insert_range(make_pointer_range(join->phis()));
    for (const BasicBlock *block : ir::blocks_between(fork, join)) {
      blocks_.insert(block);
      // A loop's values leave it without passing a phi.
      for (const Instruction &value : *block)
        if (value.isUsedOutsideOfBlock(block)) values_.insert(&value);
    }
  }

  PostDominatorTree later_;
  SetVector<const Value *> values_;
  DenseSet<const BasicBlock *> blocks_;
};

/// The buffers that a function reads and writes.
struct Traffic {
  SmallPtrSet<const Value *, 8> read;
  SmallVector<std::pair<const StoreInst *, const Argument *>> stores;

  /// Returns false if it may have any other effect beyond its group.
  bool add(const Instruction &instruction) {
    if (isa<CallInst>(instruction)) return all_of(cast<CallInst>(instruction).args(), is_no_buffer);
    if (!instruction.mayReadOrWriteMemory() || isa<FenceInst>(instruction)) return true;
    const Value *address = instruction.getOperand(isa<StoreInst>(instruction));
    if (is_no_buffer(address)) return true;
    if (instruction.isAtomic() || instruction.isVolatile()) return false;
    SmallVector<const Value *> objects;
    getUnderlyingObjects(address, objects, nullptr, 0);
    if (isa<LoadInst>(instruction)) return read.insert_range(objects), true;
    if (objects.size() != 1 || !isa<Argument>(objects[0])) return false;
    stores.emplace_back(cast<StoreInst>(&instruction), cast<Argument>(objects[0]));
    return true;
  }

  static bool is_no_buffer(const Value *value) {
    if (!value->getType()->isPtrOrPtrVectorTy()) return true;
    const unsigned space = getUnderlyingObject(value, 0)->getType()->getPointerAddressSpace();
    return space == spir::Private || space == spir::Local;
  }
};

} // namespace

uint64_t find_blind_outputs(Function &item, const LaunchFacts &facts) {
  constexpr unsigned most_instructions = 5000;
  Traffic traffic;
  if (item.getInstructionCount() > most_instructions || !ir::helpers_of(item).empty() ||
      !all_of(instructions(item), [&](const Instruction &instruction) { return traffic.add(instruction); }))
    return 0;
  const Dependence dependence(item);
  uint64_t written = 0, steered = 0;
  for (const auto &[store, buffer] : traffic.stores) {
    const size_t index = ItemSignature::argument_index(*buffer);
    if (index >= std::min<size_t>(facts.distinct.size(), 64) || !facts.distinct[index] || traffic.read.contains(buffer))
      return 0;
    written |= uint64_t{1} << index;
    if (dependence.steers(*store)) steered |= uint64_t{1} << index;
  }
  return written & ~steered;
}

} // namespace runnel::cpu
