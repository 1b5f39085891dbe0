#include "targets/gpu/shared_stacks.h"

#include "ir/helpers.h"
#include "ir/trip_counts.h"
#include "simd/transform/private_arrays.h"
#include "targets/gpu/polling.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

class Banks final : public simd::PrivateSpace {
public:
  Banks(Function &entry, const Subject &subject, GlobalVariable &memory)
      : PrivateSpace(1), entry_(entry), subject_(subject), memory_(memory), lanes_(subject.target.sub_group_size()) {}

  simd::PrivateObject allocate(LLVMContext &context, uint64_t size, Align alignment, uint64_t granule,
                               bool lasts) override {
    return PrivateSpace::allocate(context, size + granule, alignment, granule, lasts);
  }

  /// An index that is out of range goes to that spare element: the card would fault on it, or another thread suffer.
  Value *address(IRBuilder<> &builder, const simd::PrivateObject &object, Value *offset) const override {
    if (!lane_) find_place();
    Value *row = builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateLShr(offset, Log2_64(object.granule)),
                                               builder.getInt32(object.size / object.granule - 1));
    Value *own = builder.CreateAdd(warp_start_, builder.CreateMul(lane_, builder.getInt32(object.granule)));
    Value *within = builder.CreateAdd(builder.CreateMul(row, builder.getInt32(object.granule * lanes_)),
                                      builder.getInt32(object.offset * lanes_));
    return builder.CreatePtrAdd(&memory_, builder.CreateAdd(own, within));
  }

  bool addresses_bytes() const override { return true; }

  /// Returns a thread's bytes, once all arrays are in.
  uint64_t finish() const {
    const uint64_t bytes = alignTo(group_bytes(), 8);
    if (warp_start_) warp_start_->setOperand(1, ConstantInt::get(warp_start_->getType(), bytes));
    return bytes;
  }

private:
  void find_place() const {
    IRBuilder<> builder(&entry_.getEntryBlock(), entry_.getEntryBlock().begin());
    Frame frame(subject_, entry_, builder);
    Value *thread = frame.local_id(2);
    for (const unsigned dimension : {1, 0})
      thread = builder.CreateAdd(builder.CreateMul(thread, frame.local_size(dimension)), frame.local_id(dimension));
    thread = builder.CreateTrunc(thread, builder.getInt32Ty());
    lane_ = builder.CreateAnd(thread, lanes_ - 1);
    warp_start_ = builder.Insert(BinaryOperator::CreateMul(builder.CreateSub(thread, lane_), builder.getInt32(0)));
  }

  Function &entry_;
  const Subject &subject_;
  GlobalVariable &memory_;
  unsigned lanes_;
  mutable Value *lane_ = nullptr;
  mutable Instruction *warp_start_ = nullptr;
};

bool is_data(const SCEV *part) {
  const auto *unknown = dyn_cast<SCEVUnknown>(part);
  return unknown && isa<Instruction>(unknown->getValue()) && !isa<AllocaInst>(unknown->getValue());
}

/// What is left to each thread beside the kernel's own variables.
uint64_t room_per_thread(const Module &module, const Subject &subject) {
  const Facts &facts = subject.facts;
  if (subject.info.has_local_arguments()) return 0;
  uint64_t own = 0;
  for (const GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == subject.target.address_space(spir::Local))
      own += alignTo(module.getDataLayout().getTypeAllocSize(variable.getValueType()), local_alignment);
  if (own > subject.target.max_static_local_bytes() || own >= facts.local_room) return 0;
  const uint64_t threads = alignTo(facts.largest_group, subject.target.sub_group_size());
  const uint64_t blocks = std::max<uint64_t>(subject.target.tuning().fewest_resident_threads / threads, 1);
  return (facts.local_room / blocks - std::min(own, facts.local_room / blocks)) / threads / 8 * 8;
}

} // namespace

Stacks move_stacks_to_local_memory(Function &entry, const Subject &subject) {
  uint64_t room = room_per_thread(*entry.getParent(), subject);
  GlobalVariable *memory = entry.getParent()->getNamedGlobal(dynamic_local_name);
  if (!room || !simd::private_array_bytes(entry) || !memory || !memory->use_empty() || subject.facts.guarded ||
      !ir::helpers_of(entry).empty())
    return {};

  if (may_poll_other_groups(entry, subject.target)) return {};

  // How often each access is likely to run, if data decides its place.
  constexpr unsigned worth_moving = 8;
  DenseMap<const Instruction *, unsigned> weights;
  ir::TripCounts trips(entry);
  for (Instruction &access : instructions(entry))
    if (Value *address = getLoadStorePointerOperand(&access);
        address && SCEVExprContains(trips.evolution.getSCEV(address), is_data))
      weights[&access] = trips.loops.getLoopFor(access.getParent()) ? worth_moving : 1;

  Banks banks(entry, subject, *memory);
  uint64_t array_bytes = 0;
  simd::interleave_chosen_arrays(entry, banks, [&](uint64_t bytes, ArrayRef<Instruction *> accesses) {
    const uint64_t padded = bytes + 8; // At most, for the spare element.
    unsigned weight = 0;
    for (const Instruction *access : accesses) weight += weights.lookup(access);
    if (weight < worth_moving || padded > room) return false;
    room -= padded;
    array_bytes += bytes;
    return true;
  });
  return {banks.finish(), array_bytes};
}

} // namespace runnel::gpu
