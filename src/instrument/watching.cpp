#include "instrument/watching.h"

#include "instrument/definedness.h"
#include "instrument/rules.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::check {
namespace {

/// Private memory in which values and shadows pass between the kernel and the runtime.
class Scratch {
public:
  Value *of_size(Workshop &shop, uint64_t size) {
    Function &function = shop.current_function();
    AllocaInst *&memory = memories_[&function];
    size = std::max<uint64_t>(size, memory ? memory->getAllocatedType()->getArrayNumElements() : 8);
    Type *type = ArrayType::get(shop.builder.getInt8Ty(), size);
    if (!memory) memory = new AllocaInst(type, 0, nullptr, Align(16), "", function.getEntryBlock().begin());
    memory->setAllocatedType(type);
    return memory;
  }

private:
  DenseMap<const Function *, AllocaInst *> memories_;
};

/// Whether each work-item's result depends on the operands of all the others, whose shadows it does not see.
bool is_reduction(StringRef builtin) {
  return (builtin.consume_front("work_group_") || builtin.consume_front("sub_group_")) &&
         (builtin.contains("reduce_") || builtin.ends_with("any") || builtin.ends_with("all"));
}

class Watcher {
public:
  explicit Watcher(Workshop &shop) : shop_(shop), builder_(shop.builder), definedness_(shop) {}

  void run(const std::vector<Access> &accesses, Provenances &provenances, ArrayRef<Instruction *> branches) {
    if (shop_.checks.uninit) start_variables(provenances);
    for (const Access &access : accesses) {
      if (site(access).is_atomic)
        watch_atomic(access);
      else if (auto *load = dyn_cast<LoadInst>(access.instruction))
        watch_load(access, *load);
    }
    definedness_.spread();
    for (const Access &access : accesses) {
      if (site(access).is_atomic || site(access).action == Site::Action::Read) continue;
      if (auto *store = dyn_cast<StoreInst>(access.instruction))
        watch_store(access, *store);
      else
        watch_block(access, isa<MemTransferInst>(access.instruction) ? &access - 1 : nullptr);
    }
    if (!shop_.checks.uninit) return;
    for (const Access &access : accesses) require_defined(*access.test, access.pointer, [&] { return access.site; });
    for (const Access &access : accesses)
      if (auto *call = dyn_cast<CallInst>(access.instruction); call && site(access).is_atomic)
        require_operands(*call, 1);
    for (Instruction *instruction : shop_.instructions()) {
      if (is_reduction(builtin_name(*instruction))) require_operands(*cast<CallInst>(instruction), 0);
      if (const StringRef name = builtin_name(*instruction);
          name.starts_with("read_image") || name.starts_with("write_image"))
        if (shop_.screen) require_operands(*cast<CallInst>(instruction), 0);
      if (CallInst *hook = as_hook(instruction, rule_hook)) excuse_uninitialised(*hook);
    }
    for (Instruction *branch : branches)
      require_defined(*branch, branch->getOperand(0), [&] { return add_branch_site(*branch); });
    definedness_.complete();
  }

private:
  const Site &site(const Access &access) const { return shop_.map.sites[access.site]; }

  uint32_t add_branch_site(const Instruction &branch) {
    // The comparison has the better column, and in `a && b` the better line.
    const auto *condition = dyn_cast<CmpInst>(branch.getOperand(0));
    const bool is_near = condition && condition->getDebugLoc() && condition->hasOneUse();
    return shop_.add_site(is_near ? *condition : branch, {Site::Action::Branch});
  }

  void start_variables(Provenances &provenances) {
    SmallVector<CallInst *> markers;
    for (Instruction *instruction : shop_.instructions())
      if (as_marker(instruction, Marker::Fresh) ||
          (as_marker(instruction, Marker::Undefined) && !instruction->use_empty()))
        markers.push_back(cast<CallInst>(instruction));
    for (CallInst *marker : markers) {
      const uint32_t object = constant_operand(*marker, marker->arg_size() - 1);
      const APInt origin(8, shop_.origin_of(object));
      if (Type *type = definedness_.shadow_type(marker->getType())) {
        definedness_.add_source(*marker, ConstantInt::get(type, APInt::getSplat(type->getScalarSizeInBits(), origin)));
        continue;
      }
      const Provenance variable = provenances.of(marker->getArgOperand(0));
      builder_.SetInsertPoint(marker);
      builder_.CreateMemSet(variable.shadow, builder_.getInt(origin), variable.readable, Align(1));
    }
  }

  void require_defined(Instruction &place, Value *value, function_ref<uint32_t()> site) {
    builder_.SetInsertPoint(&place);
    Value *origin = definedness_.origin(value);
    if (origin == builder_.getInt8(0)) return;
    if (shop_.screen) return shop_.doubt(builder_.CreateIsNotNull(origin));
    const uint32_t index = site();
    shop_.enter_if(builder_.CreateIsNotNull(origin));
    shop_.call_reporting_hook("undefined", builder_.getVoidTy(),
                              {builder_.getInt64(index), shop_.call_path(), shop_.local_item(), origin});
  }

  void require_operands(CallInst &call, unsigned first) {
    for (Value *operand : drop_begin(call.args(), first))
      require_defined(call, operand, [&] { return shop_.add_site(call, {Site::Action::Operand}); });
  }

  void excuse_uninitialised(CallInst &hook) {
    builder_.SetInsertPoint(&hook);
    Value *any = builder_.getInt8(0);
    for (Value *value : hook.args()) any = builder_.CreateOr(any, definedness_.origin(value));
    hook.setArgOperand(hook.arg_size() - 1, builder_.CreateZExt(any, builder_.getInt64Ty()));
  }

  const ObjectInfo *known_object(const Access &access) const {
    const auto *object = dyn_cast<ConstantInt>(access.provenance.object);
    return object ? &shop_.map.objects[object->getZExtValue()] : nullptr;
  }

  bool is_private(const Access &access) const {
    const ObjectInfo *object = known_object(access);
    return object && object->role != ObjectInfo::Role::None
               ? object->space == AddressSpace::Private
               : !object && access.pointer->getType()->getPointerAddressSpace() == AddressSpace::Private;
  }

  bool is_shared(const Access &access) const {
    const ObjectInfo *object = known_object(access);
    return !is_private(access) &&
           !(object && object->role == ObjectInfo::Role::Variable && object->space == AddressSpace::Constant);
  }

  /// Where the access's shadow is: with a private object, or else in the scratch memory.
  Value *shadow_address(const Access &access, Scratch &scratch, uint64_t size) {
    Value *start = access.provenance.shadow;
    if (isa<Constant>(start)) return scratch.of_size(shop_, size);
    Value *own = builder_.CreatePtrAdd(start, access.provenance.offset);
    return is_private(access) ? own
                              : builder_.CreateSelect(builder_.CreateIsNull(start), scratch.of_size(shop_, size), own);
  }

  CallInst *call(StringRef hook, const Access &access, ArrayRef<Value *> more) {
    Site &site = shop_.map.sites[access.site];
    if (shop_.map.site_of_slot.size() < 1U << Site::slot_bits) {
      site.slot = shop_.map.site_of_slot.size();
      shop_.map.site_of_slot.push_back(access.site);
    }
    SmallVector<Value *> operands{builder_.getInt64(access.site), shop_.call_path(),        shop_.local_item(),
                                  access.provenance.object,       access.provenance.offset, access.size};
    append_range(operands, more);
    return shop_.call_hook(hook, site.is_atomic ? builder_.getInt64Ty() : builder_.getVoidTy(), operands);
  }

  Value *null() const { return Constant::getNullValue(builder_.getPtrTy()); }

  /// Returns the address of the shadow, which is null for a size that is no constant.
  Value *read(const Access &access) {
    Value *shadow = null();
    if (shop_.screen && isa<Constant>(access.provenance.shadow)) return shadow;
    if (const auto *size = dyn_cast<ConstantInt>(access.size); size && shop_.checks.uninit) {
      if (isa<Constant>(access.provenance.shadow) || !is_private(access))
        builder_.CreateMemSet(read_shadow_.of_size(shop_, size->getZExtValue()), builder_.getInt8(0), access.size,
                              Align(16));
      shadow = shadow_address(access, read_shadow_, size->getZExtValue());
    }
    if (!is_shared(access) || shop_.screen) return shadow;
    const ObjectInfo *object = known_object(access);
    if (object && object->role == ObjectInfo::Role::Argument && object->space != AddressSpace::Local) {
      Value *record = shop_.record(object - shop_.map.objects.data());
      shop_.enter_if(builder_.CreateIsNotNull(shop_.load_field(record, offsetof(ObjectRecord, reads_are_watched))),
                     false);
    }
    call("read", access, {shadow});
    builder_.SetInsertPoint(access.instruction);
    return shadow;
  }

  void watch_load(const Access &access, LoadInst &load) {
    if (!is_private(access) && !is_shared(access)) return;
    builder_.SetInsertPoint(&load);
    Value *shadow = read(access);
    if (Type *type = isa<Constant>(shadow) ? nullptr : definedness_.shadow_type(load.getType()))
      definedness_.add_source(load, builder_.CreateAlignedLoad(type, shadow, shadow_alignment(access)));
  }

  Align shadow_alignment(const Access &access) const { return Align(std::min(site(access).alignment, 16U)); }

  bool needs_written_shadow(const Access &access) const {
    return shop_.checks.uninit && !(shop_.screen && isa<Constant>(access.provenance.shadow));
  }

  void doubt_if_shared(const Access &access, Value *shadow) {
    shop_.doubt(builder_.CreateAnd(builder_.CreateIsNotNull(shadow), builder_.CreateIsNull(access.provenance.shadow)));
  }

  /// Global memory forgets the padding of a struct, and local memory would remember it.
  void doubt_copy(const Access &access, Value *shadow, uint64_t size) {
    const std::vector<bool> &significant = site(access).significant;
    const bool drops_padding =
        !significant.empty() && access.pointer->getType()->getPointerAddressSpace() == AddressSpace::Global;
    const unsigned piece = MinAlign(MinAlign(size, site(*(&access - 1)).alignment), 4);
    Value *any = builder_.getIntN(8 * piece, 0);
    for (uint64_t start = 0; start < size; start += piece) {
      uint64_t mask = 0;
      for (unsigned byte = 0; byte < piece; ++byte)
        if (!drops_padding || significant[start + byte]) mask |= uint64_t{0xff} << 8 * byte;
      Value *bytes = builder_.CreateLoad(any->getType(), builder_.CreatePtrAdd(shadow, builder_.getInt64(start)));
      any = builder_.CreateOr(builder_.CreateAnd(bytes, mask), any);
    }
    doubt_if_shared(access, any);
  }

  void watch_store(const Access &access, StoreInst &store) {
    builder_.SetInsertPoint(&store);
    const uint64_t size = cast<ConstantInt>(access.size)->getZExtValue();
    Value *value = store.getValueOperand(), *shadow = null();
    if (needs_written_shadow(access)) {
      shadow = shadow_address(access, written_shadow_, size);
      if (definedness_.shadow_type(value->getType()))
        builder_.CreateAlignedStore(definedness_.bytes(value), shadow, shadow_alignment(access));
      else
        builder_.CreateMemSet(shadow, builder_.getInt8(0), size, Align(1));
    }
    if (!is_shared(access)) return;
    if (shop_.screen) {
      if (shop_.checks.uninit && definedness_.shadow_type(value->getType()))
        doubt_if_shared(access, definedness_.origin(value));
      return;
    }
    // The padding of a 3-vector must not make equal values differ.
    if (auto *padded = dyn_cast<ShuffleVectorInst>(value); padded && isa<UndefValue>(padded->getOperand(1)))
      padded->setOperand(1, Constant::getNullValue(padded->getOperand(1)->getType()));
    Value *copy = value_.of_size(shop_, size);
    builder_.CreateAlignedStore(value, copy, Align(16));
    call("write", access, {shadow, access.pointer, copy});
  }

  void watch_block(const Access &access, const Access *source) {
    builder_.SetInsertPoint(access.instruction);
    const auto *size = dyn_cast<ConstantInt>(access.size);
    Value *from = source ? read(*source) : null(), *shadow = null();
    if (needs_written_shadow(access)) {
      shadow = shadow_address(access, written_shadow_, size ? size->getZExtValue() : 0);
      Value *length = size ? static_cast<Value *>(access.size)
                           : builder_.CreateSelect(builder_.CreateIsNull(access.provenance.shadow),
                                                   builder_.getInt64(0), access.size);
      if (isa<Constant>(from))
        builder_.CreateMemSet(shadow, builder_.getInt8(0), length, Align(1));
      else
        builder_.CreateMemMove(shadow, Align(1), from, Align(1), length);
    }
    if (!is_shared(access)) return;
    if (shop_.screen) {
      if (size && !isa<Constant>(from)) doubt_copy(access, from, size->getZExtValue());
      return;
    }
    Value *value = source && !isa<MemMoveInst>(access.instruction) ? static_cast<Value *>(source->pointer) : null();
    if (!source && size) {
      value = value_.of_size(shop_, size->getZExtValue());
      builder_.CreateMemSet(value, cast<MemSetInst>(access.instruction)->getValue(), access.size, Align(16));
    }
    call("write", access, {size ? shadow : null(), access.pointer, value});
  }

  /// After the operation, as a compare-and-exchange that fails only reads.
  void watch_atomic(const Access &access) {
    if (shop_.screen) return;
    Instruction &atomic = *access.instruction;
    builder_.SetInsertPoint(atomic.getNextNode());
    const StringRef name = builtin_name(atomic);
    Value *wrote = builder_.getInt1(site(access).action == Site::Action::Write);
    if (name.contains("compare_exchange")) wrote = &atomic;
    if (name.ends_with("cmpxchg")) wrote = builder_.CreateICmpEQ(&atomic, atomic.getOperand(1));
    Value *shadow = call("atomic", access, {wrote});
    if (Type *type = shop_.checks.uninit ? definedness_.shadow_type(atomic.getType()) : nullptr)
      definedness_.add_source(atomic, builder_.CreateTrunc(shadow, type));
  }

  Workshop &shop_;
  IRBuilder<> &builder_;
  Definedness definedness_;
  Scratch read_shadow_, written_shadow_, value_;
};

} // namespace

void watch_accesses(Workshop &shop, const std::vector<Access> &accesses, Provenances &provenances,
                    ArrayRef<Instruction *> branches) {
  Watcher(shop).run(accesses, provenances, branches);
}

} // namespace runnel::check
