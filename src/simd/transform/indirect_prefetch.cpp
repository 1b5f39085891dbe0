#include "simd/transform/indirect_prefetch.h"

#include "simd/analysis/loop_steps.h"
#include "simd/memory_class.h"
#include "simd/pages.h"
#include "simd/transform/prefetch.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::simd {
namespace {

constexpr int64_t longest_step = 256, trips_ahead = 4, fewest_bytes_ahead = 128;

/// The address, or the vector of them, that it reads or updates in a buffer. Otherwise null.
Value *place_in_buffer(const Instruction &access) {
  using namespace PatternMatch;
  if (!isa<LoadInst, AtomicRMWInst>(access) && !match(&access, m_Intrinsic<Intrinsic::masked_gather>()) &&
      !match(&access, m_Intrinsic<Intrinsic::masked_load>()))
    return nullptr;
  Value *place = access.getOperand(0);
  return place->getType()->getPointerAddressSpace() == global_address_space ? place : nullptr;
}

/// The accesses of one loop, without those of its inner loops.
class ListedAccesses {
public:
  ListedAccesses(const Loop &loop, const LoopInfo &loops) : loop_(loop), loops_(loops), steps_(loop, loops) {
    for (BasicBlock *block : loop.blocks())
      if (loops.getLoopFor(block) == &loop)
        for (Instruction &access : *block)
          if (Value *place = place_in_buffer(access);
              place && comes_of_list(place) && !repeats_line(*place, block->getDataLayout()))
            accesses_.push_back(&access);
  }

  bool empty() const { return accesses_.empty(); }

  void prefetch() {
    for (Instruction *access : accesses_) {
      IRBuilder<> builder(access);
      Value *place = ahead(access->getOperand(0));
      const auto *lanes = dyn_cast<FixedVectorType>(place->getType());
      for (unsigned lane = 0; lane < (lanes ? lanes->getNumElements() : 1); ++lane)
        emit_prefetch(builder, lanes ? builder.CreateExtractElement(place, lane) : place);
    }
  }

private:
  /// By how much a load of indices moves in each trip. Nothing for any other instruction.
  std::optional<int64_t> step_along_list(const Instruction &load) {
    if (!load.getType()->isIntOrIntVectorTy() || !place_in_buffer(load) || load.isAtomic() || load.isVolatile() ||
        load.getOperand(0)->getType()->isVectorTy())
      return std::nullopt;
    const std::optional<int64_t> step = steps_.of(load.getOperand(0));
    return step && *step > 0 && *step <= longest_step ? step : std::nullopt;
  }

  bool comes_of_list(Value *value, unsigned depth = 0) {
    constexpr unsigned longest_chain = 16;
    auto *step = dyn_cast<Instruction>(value);
    if (!step || depth > longest_chain || loops_.getLoopFor(step->getParent()) != &loop_) return false;
    if (const auto known = is_listed_.find(step); known != is_listed_.end()) return known->second;
    const bool is_listed = step_along_list(*step) ||
                           (!step->mayReadFromMemory() && isSafeToSpeculativelyExecute(step) &&
                            count_if(step->operands(), [&](Value *input) { return comes_of_list(input, depth + 1); }));
    return is_listed_[step] = is_listed;
  }

  /// As the fields of one record do.
  bool repeats_line(Value &place, const DataLayout &data) {
    int64_t offset = 0;
    const Value *record = GetPointerBaseWithConstantOffset(&place, offset, data);
    return !lines_.insert({record, offset >> 6}).second;
  }

  /// Each copy follows its original, and so may be used wherever that may.
  Value *ahead(Value *value) {
    if (!is_listed_.lookup(value)) return value;
    if (Value *made = copies_.lookup(value)) return made;
    auto &original = cast<Instruction>(*value);
    Instruction *copy = original.clone();
    copy->insertAfter(original.getIterator());
    copy->dropPoisonGeneratingAnnotations();
    copy->dropUBImplyingAttrsAndMetadata();
    if (const std::optional<int64_t> step = step_along_list(original))
      move_along_list(*copy, std::max(fewest_bytes_ahead, *step * trips_ahead));
    else
      for (Use &input : copy->operands()) input.set(ahead(input));
    return copies_[value] = copy;
  }

  /// Near the end of a page it stays where it is.
  static void move_along_list(Instruction &load, int64_t bytes) {
    IRBuilder<> builder(&load);
    Value *address = load.getOperand(0);
    const auto length = static_cast<int64_t>(load.getDataLayout().getTypeStoreSize(load.getType()));
    Value *has_room = lies_in_one_page(builder, address, bytes + length);
    load.setOperand(
        0, builder.CreatePtrAdd(address, builder.CreateSelect(has_room, builder.getInt64(bytes), builder.getInt64(0))));
    if (auto *plain = dyn_cast<LoadInst>(&load)) plain->setAlignment(Align(1));
  }

  const Loop &loop_;
  const LoopInfo &loops_;
  LoopSteps steps_;
  SmallVector<Instruction *> accesses_;
  DenseMap<const Value *, bool> is_listed_;
  DenseMap<const Value *, Value *> copies_;
  DenseSet<std::pair<const Value *, int64_t>> lines_;
};

} // namespace

bool has_listed_accesses(Function &function) {
  const LoopInfo loops((DominatorTree(function)));
  return any_of(loops.getLoopsInPreorder(), [&](const Loop *loop) { return !ListedAccesses(*loop, loops).empty(); });
}

void prefetch_listed_accesses(Function &function) {
  const LoopInfo loops((DominatorTree(function)));
  for (const Loop *loop : loops.getLoopsInPreorder()) ListedAccesses(*loop, loops).prefetch();
}

} // namespace runnel::simd
