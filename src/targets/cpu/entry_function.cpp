#include "targets/cpu/entry_function.h"

#include "protocol/cpu_abi.h"
#include "simd/counted_loop.h"
#include "targets/cpu/host_target.h"
#include "targets/cpu/instruction_set.h"
#include "targets/cpu/item_signature.h"
#include "targets/cpu/retarget.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

using Signature = ItemSignature;

class EntryBuilder {
public:
  EntryBuilder(Function &group, const compiler::KernelInfo &info, const LaunchFacts &facts)
      : group_(group), info_(info), facts_(facts), builder_(group.getContext()), arguments_(group.arg_size()) {
    Type *pointer = builder_.getPtrTy(), *size = builder_.getInt64Ty();
    entry_ = Function::Create(FunctionType::get(builder_.getVoidTy(), {pointer, pointer, size, size}, false),
                              Function::ExternalLinkage, entry_symbol(info), group.getParent());
    set_target_attributes(*entry_);
    prepare_stack_frame(*entry_);
    entry_->addParamAttr(1, Attribute::getWithAlignment(builder_.getContext(), Align(arena_alignment)));
    builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "entry", entry_));
  }

  Function *build(const Function &kernel, const Item &item) {
    unpack_scalars();
    Value *block = load(builder_.getPtrTy(), entry_->getArg(0), offsetof(LaunchRecord, arguments));
    unsigned next = Signature::first_argument;
    for (const Argument &declared : kernel.args()) set_uniform(next++, unpack_argument(declared, block));
    for (const uint64_t offset : item.local_offsets) set_uniform(next++, in_arena(builder_.getInt64(offset)));

    CallInst *call = loop_over_groups(item.group_lanes);
    builder_.CreateRetVoid();
    InlineFunctionInfo information;
    InlineFunction(*call, information);
    group_.eraseFromParent();
    return entry_;
  }

private:
  static constexpr unsigned first_uniform = 4;

  void set(unsigned index, Value *value) {
    Type *type = group_.getArg(index)->getType();
    arguments_[index] = type->isIntegerTy()   ? builder_.CreateTrunc(value, type)
                        : type->isPointerTy() ? builder_.CreateAddrSpaceCast(value, type)
                                              : value;
  }
  void set_uniform(unsigned index, Value *value) { set(first_uniform + index, value); }
  Value *in_arena(Value *offset) { return builder_.CreatePtrAdd(entry_->getArg(1), offset); }

  Value *load(Type *type, Value *base, uint64_t offset) {
    LoadInst *value =
        builder_.CreateAlignedLoad(type, builder_.CreatePtrAdd(base, builder_.getInt64(offset)), Align(8));
    value->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder_.getContext(), {}));
    return value;
  }

  Value *field(size_t offset, unsigned dimension = 0) {
    return load(builder_.getInt64Ty(), entry_->getArg(0), offset + dimension * sizeof(uint64_t));
  }

  /// The groups of a flat launch in rows lie along y.
  Value *group_count(unsigned dimension) {
    return field(offsetof(LaunchRecord, group_count), facts_.flat_size && dimension < 2 ? 1 - dimension : dimension);
  }

  void unpack_scalars() {
    Type *size = builder_.getInt64Ty();
    set(3, in_arena(field(offsetof(LaunchRecord, private_offset))));
    set_uniform(Signature::index(Signature::WorkDim), field(offsetof(LaunchRecord, work_dim)));
    set_uniform(Signature::index(Signature::Arena), builder_.CreatePtrToInt(entry_->getArg(1), size));
    set_uniform(Signature::index(Signature::PrivateOffset), field(offsetof(LaunchRecord, private_offset)));
    set_uniform(Signature::index(Signature::ArenaSize), field(offsetof(LaunchRecord, arena_size)));
    set_uniform(Signature::index(Signature::SubGroup), field(offsetof(LaunchRecord, sub_group)));
    set_uniform(Signature::index(Signature::OwnedSums), field(offsetof(LaunchRecord, owned_sums)));
    Value *frame = builder_.CreateIntrinsic(builder_.getPtrTy(), instruction_set().top_of_frame(), {});
    set_uniform(Signature::index(Signature::Frame), builder_.CreatePtrToInt(frame, size));
  }

  Value *unpack_argument(const Argument &declared, Value *block) {
    const compiler::ArgumentInfo &slot = info_.arguments[declared.getArgNo()];
    if (slot.kind == compiler::ArgumentKind::Local) return in_arena(load(builder_.getInt64Ty(), block, slot.offset));
    Type *record = declared.getParamByValType();
    if (!record) return load(declared.getType(), block, slot.offset);
    Value *bytes = builder_.CreatePtrAdd(block, builder_.getInt64(slot.offset));
    const Align alignment = declared.getParamAlign().valueOrOne();
    if (alignment <= 8) return bytes;
    AllocaInst *aligned = builder_.CreateAlloca(record);
    aligned->setAlignment(alignment);
    builder_.CreateMemCpy(aligned, alignment, bytes, Align(8), slot.size);
    return aligned;
  }

  void enter_group(unsigned dimension, Value *id) {
    const auto set_extent = [&](Signature::Extent which, Value *value) {
      set_uniform(Signature::index(which, dimension), value);
    };
    const uint64_t known = facts_.local_size[dimension];
    Value *enqueued = known ? builder_.getInt64(known) : field(offsetof(LaunchRecord, local_size), dimension);
    Value *global = field(offsetof(LaunchRecord, global_size), dimension);
    if (facts_.flat_size) global = builder_.getInt64(facts_.global_size[dimension]);
    if (facts_.flat_size && dimension == 1)
      enqueued =
          builder_.CreateUDiv(field(offsetof(LaunchRecord, local_size)), builder_.getInt64(facts_.local_size[0]));
    Value *offset =
        facts_.no_global_offset ? builder_.getInt64(0) : field(offsetof(LaunchRecord, global_offset), dimension);
    Value *start = builder_.CreateMul(id, enqueued, "", true, true);
    set(Signature::own_dimension(facts_, dimension),
        facts_.uniform_groups
            ? enqueued
            : builder_.CreateBinaryIntrinsic(Intrinsic::umin, enqueued, builder_.CreateSub(global, start)));
    set_extent(Signature::GroupId, id);
    set_extent(Signature::FirstId, builder_.CreateLShr(builder_.CreateAdd(start, offset),
                                                       Signature::first_id_alignment(facts_, dimension), "", true));
    set_extent(Signature::GlobalSize, global);
    set_extent(Signature::GroupCount, group_count(dimension));
    set_extent(Signature::EnqueuedSize, enqueued);
    set_extent(Signature::GlobalOffset, offset);
  }

  void note_running_group(Value *number) {
    Value *place = load(builder_.getPtrTy(), entry_->getArg(0), offsetof(LaunchRecord, running_group));
    builder_.CreateStore(number, place, /*isVolatile=*/true);
  }

  /// Row by row, so that nothing is divided for each group.
  CallInst *loop_over_groups(std::optional<unsigned> group_lanes) {
    // Where the lanes follow y, there is one group along x.
    const unsigned along = group_lanes.value_or(facts_.flat_size != 0), across = 1 - along;
    Value *first = entry_->getArg(2), *end = builder_.CreateAdd(first, entry_->getArg(3));
    Value *row_length = group_count(along), *rows = group_count(across);
    Value *first_row = builder_.getInt64(0), *end_row = builder_.getInt64(1);
    const bool is_flat = facts_.global_size[2] == 1;
    if (!is_flat || facts_.global_size[across] != 1) {
      first_row = builder_.CreateUDiv(first, row_length);
      end_row = builder_.CreateUDiv(builder_.CreateAdd(end, builder_.CreateSub(row_length, builder_.getInt64(1))),
                                    row_length);
    }
    CallInst *call = nullptr;
    simd::emit_counted_loop(builder_, first_row, end_row, 1, "group_row", [&](Value *row) {
      enter_group(across, is_flat ? row : builder_.CreateURem(row, rows));
      enter_group(2, is_flat ? builder_.getInt64(0) : builder_.CreateUDiv(row, rows));
      Value *before = builder_.CreateMul(row, row_length);
      Value *from = builder_.CreateBinaryIntrinsic(Intrinsic::usub_sat, first, before);
      Value *to = builder_.CreateBinaryIntrinsic(Intrinsic::umin, builder_.CreateSub(end, before), row_length);
      simd::emit_counted_loop(builder_, from, to, group_lanes ? most_groups_in_a_call : 1, "group", [&](Value *column) {
        enter_group(along, column);
        if (group_lanes)
          set(0, builder_.CreateBinaryIntrinsic(Intrinsic::umin, builder_.CreateSub(to, column),
                                                builder_.getInt64(most_groups_in_a_call)));
        if (HostTarget::get().is_watched) note_running_group(builder_.CreateAdd(before, column));
        call = builder_.CreateCall(&group_, arguments_);
      });
    });
    return call;
  }

  Function &group_;
  const compiler::KernelInfo &info_;
  const LaunchFacts &facts_;
  IRBuilder<> builder_;
  SmallVector<Value *> arguments_;
  Function *entry_ = nullptr;
};

} // namespace

Function *build_entry(Function &group, const Function &kernel, const compiler::KernelInfo &info, const Item &item,
                      const LaunchFacts &facts) {
  return EntryBuilder(group, info, facts).build(kernel, item);
}

} // namespace runnel::cpu
