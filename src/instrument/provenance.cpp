#include "instrument/provenance.h"

#include "ir/helpers.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::check {
namespace {

constexpr size_t most_passed_members = 3;
/// A table has a word for each byte of its object, and so an entry of eight words for each pointer: its address, which
/// tells whether something else has overwritten it since, and then its parts without any member.
constexpr uint64_t word = 8, entry_size = 8 * word, largest_with_table = 4096;

/// Choices between pointers keep only the innermost member. One with too few gets bounds that nothing can cross.
SmallVector<WeakTrackingVH *> parts_of(Provenance &provenance, IRBuilder<> &builder, size_t member_count = 1) {
  auto &members = provenance.members;
  while (members.size() < member_count)
    members.insert(members.begin(), {builder.getInt64(0), builder.getInt64(1UL << 62), builder.getInt64(1UL << 63)});
  members.erase(members.begin(), members.end() - member_count);
  SmallVector<WeakTrackingVH *> parts{&provenance.object,   &provenance.offset, &provenance.readable,
                                      &provenance.writable, &provenance.shadow, &provenance.table};
  for (Provenance::Member &member : members) parts.append({&member.object, &member.offset, &member.size});
  return parts;
}

bool may_be_private(const Value *pointer) {
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  return space == AddressSpace::Private || space == AddressSpace::Generic;
}

bool holds_pointer(const Type *type) { return type->isPointerTy() || any_of(type->subtypes(), holds_pointer); }

/// Of this pointer, which has no shadow and no table unless it may be private.
void load_parts(IRBuilder<> &builder, ArrayRef<WeakTrackingVH *> parts, Value *memory, const Value *pointer) {
  for (const auto [index, part] : enumerate(parts))
    if (Type *type = (*part)->getType(); !type->isPointerTy() || may_be_private(pointer))
      *part = builder.CreateLoad(type, builder.CreatePtrAdd(memory, builder.getInt64(index * word)));
}

void store_parts(IRBuilder<> &builder, ArrayRef<WeakTrackingVH *> parts, Value *memory) {
  for (const auto [index, part] : enumerate(parts))
    builder.CreateStore(*part, builder.CreatePtrAdd(memory, builder.getInt64(index * word)));
}

bool is_zero(Value *value) { return isa<Constant>(value) && cast<Constant>(value)->isNullValue(); }

bool is_in_initialiser(const Value &value) {
  return any_of(value.users(), [](const User *user) {
    return isa<GlobalVariable>(user) || (isa<Constant>(user) && !isa<GlobalValue>(user) && is_in_initialiser(*user));
  });
}

/// A spare byte keeps the address after one object apart from that of the next.
void pad(Value &object, uint64_t size) {
  Type *byte = Type::getInt8Ty(object.getContext());
  if (auto *variable = dyn_cast<AllocaInst>(&object)) variable->setAllocatedType(ArrayType::get(byte, size + 1));
  auto *global = dyn_cast<GlobalVariable>(&object);
  if (global && global->hasInitializer())
    global->replaceInitializer(ConstantStruct::getAnon({global->getInitializer(), UndefValue::get(byte)}));
}

} // namespace

Provenances::Provenances(Workshop &shop) : shop_(shop), builder_(shop.builder) { find_escaped(); }

void Provenances::find_escaped() {
  for (GlobalVariable &variable : shop_.module.globals())
    if (is_users(variable) && (variable.isDeclaration() || is_in_initialiser(variable))) escaped_.insert(&variable);
  const auto escapes = [&](Value *pointer) {
    for (const Value *object : objects_of(pointer)) {
      const unsigned space = object->getType()->getPointerAddressSpace();
      // The runtime knows the other arguments.
      if (isa<AllocaInst, GlobalVariable>(object) ||
          (isa<Argument>(object) && (space == AddressSpace::Private || space == AddressSpace::Local)))
        escaped_.insert(const_cast<Value *>(object));
    }
  };
  const std::function<void(Value *)> search = [&](Value *value) {
    if (auto *integer = dyn_cast<PtrToIntOperator>(value)) escapes(integer->getPointerOperand());
    if (!isa<Instruction, ConstantExpr>(value)) return;
    for (Value *operand : cast<User>(value)->operands())
      if (isa<ConstantExpr>(operand)) search(operand);
  };
  SmallVector<const Value *> returned;
  for (Instruction *instruction : shop_.instructions()) {
    search(instruction);
    if (!isa<StoreInst, ReturnInst>(instruction) || instruction->getNumOperands() == 0) continue;
    Value *value = instruction->getOperand(0);
    if (!value->getType()->isPointerTy()) continue;
    if (isa<StoreInst>(instruction))
      escapes(value);
    else
      copy_if(objects_of(value), std::back_inserter(returned), [&](const Value *object) {
        return isa<AllocaInst>(object) && cast<AllocaInst>(object)->getFunction() == instruction->getFunction();
      });
  }
  // In the kernel's frame, any function can compare an address with them, and a dangling pointer harms nothing else.
  append_range(returned, escaped_);
  for (const Value *object : returned)
    if (auto *variable = dyn_cast<AllocaInst>(const_cast<Value *>(object));
        variable && variable->getFunction() != &shop_.kernel)
      variable->moveBefore(shop_.kernel.getEntryBlock(), shop_.kernel.getEntryBlock().begin());
}

Provenance Provenances::of(Value *pointer) {
  derive(pointer);
  complete_phis();
  complete_returns();
  Provenance provenance = known_.at(pointer);
  erase_if(provenance.members, [](const Provenance::Member &member) { return is_zero(member.object); });
  return provenance;
}

Provenance Provenances::derive(Value *pointer) {
  if (const auto found = known_.find(pointer); found != known_.end()) return found->second;
  return known_.emplace(pointer, compute(pointer)).first->second;
}

Provenance Provenances::compute(Value *pointer) {
  if (auto *argument = dyn_cast<Argument>(pointer))
    return argument->getParent() == &shop_.kernel ? of_argument(*argument) : of_parameter(*argument);
  if (isa<AllocaInst, GlobalVariable>(pointer)) return of_variable(*pointer);
  if (auto *constant = dyn_cast<Constant>(pointer)) return of_constant(*constant);
  if (auto *phi = dyn_cast<PHINode>(pointer)) return of_phi(*phi);
  auto &instruction = *cast<Instruction>(pointer);
  if (isa<AddrSpaceCastInst, FreezeInst>(instruction)) return derive(instruction.getOperand(0));
  if (as_marker(pointer, Marker::Undefined)) return of_constant(*Constant::getNullValue(pointer->getType()));
  if (const CallInst *marker = as_marker(pointer, Marker::Member)) {
    Provenance whole = derive(marker->getArgOperand(0));
    const uint64_t member = constant_operand(*marker, 1);
    whole.members.push_back(
        {builder_.getInt64(member), builder_.getInt64(0), builder_.getInt64(shop_.map.objects[member].size)});
    return whole;
  }
  if (isa<GetElementPtrInst>(instruction)) {
    Provenance base = derive(instruction.getOperand(0));
    builder_.SetInsertPoint(&instruction);
    return moved(std::move(base), emitGEPOffset(&builder_, shop_.data, &instruction, true));
  }
  if (auto *choice = dyn_cast<SelectInst>(pointer)) {
    Provenance first = derive(choice->getTrueValue()), second = derive(choice->getFalseValue());
    builder_.SetInsertPoint(choice);
    return choose(choice->getCondition(), std::move(first), std::move(second));
  }
  if (ir::helper_called_by(instruction)) return of_result(cast<CallInst>(instruction));
  if (auto *load = dyn_cast<LoadInst>(pointer);
      load && shop_.has_helpers() && may_be_private(load->getPointerOperand()))
    return of_stored(*load);
  return by_address(instruction, instruction.getNextNode());
}

Provenance Provenances::sized(uint32_t object, Value *readable, Value *writable) const {
  Value *null = Constant::getNullValue(builder_.getPtrTy());
  return {builder_.getInt64(object), builder_.getInt64(0), readable, writable, null, null};
}

Provenance Provenances::moved(Provenance base, Value *distance) {
  const auto move = [&](WeakTrackingVH &offset) {
    offset = is_zero(offset) ? distance : builder_.CreateAdd(offset, distance);
  };
  move(base.offset);
  for (Provenance::Member &member : base.members) move(member.offset);
  return base;
}

Value *Provenances::create_zeros(Function &function, uint64_t size) {
  shop_.go_to_entry(function);
  AllocaInst *zeros = builder_.CreateAlloca(ArrayType::get(builder_.getInt8Ty(), size));
  zeros->setAlignment(Align(16));
  builder_.CreateMemSet(zeros, builder_.getInt8(0), size, zeros->getAlign());
  return zeros;
}

void Provenances::add_private_parts(Provenance &provenance, Function &function, Type *type) {
  const uint64_t size = cast<ConstantInt>(provenance.readable)->getZExtValue();
  if (shop_.checks.uninit) provenance.shadow = create_zeros(function, size);
  if (shop_.has_helpers() && size <= largest_with_table && holds_pointer(type))
    provenance.table = create_zeros(function, size * word);
}

Provenance Provenances::of_argument(Argument &argument) {
  const uint32_t object = argument.getArgNo() + 1;
  if (argument.hasByValAttr()) {
    Value *size = builder_.getInt64(shop_.map.objects[object].size);
    Provenance copy = sized(object, size, size);
    add_private_parts(copy, shop_.kernel, argument.getParamByValType());
    return copy;
  }
  shop_.go_to_entry();
  Value *record = shop_.record(object), *readable = shop_.load_field(record, offsetof(ObjectRecord, readable));
  Provenance buffer = sized(object, readable, shop_.load_field(record, offsetof(ObjectRecord, writable)));
  Value *start = shop_.load_field(record, offsetof(ObjectRecord, start));
  buffer.offset = builder_.CreateSelect(create_marker(builder_, Marker::General, builder_.getInt1Ty(), {}), start,
                                        builder_.getInt64(0));
  return buffer;
}

Provenance Provenances::of_parameter(Argument &parameter) {
  std::vector<Provenance> passed;
  size_t member_count = 0;
  for (Value *argument : sources_across_calls(parameter))
    member_count = std::max(member_count, passed.emplace_back(derive(argument)).members.size());
  member_count = std::min(member_count, most_passed_members);
  Provenance received = passed[0];
  for (const auto [index, part] : enumerate(parts_of(received, builder_, member_count))) {
    SmallVector<Value *> sent;
    for (Provenance &each : passed) sent.push_back(*parts_of(each, builder_, member_count)[index]);
    if (!isa<Constant>(sent[0]) || !all_equal(sent)) *part = shop_.calls.receive(*parameter.getParent(), sent);
  }
  return received;
}

Provenance Provenances::of_result(CallInst &call) {
  returning_.insert(call.getCalledFunction());
  Provenance result = sized(0, builder_.getInt64(0), builder_.getInt64(0));
  const auto parts = parts_of(result, builder_);
  builder_.SetInsertPoint(call.getNextNode());
  load_parts(builder_, parts, shop_.calls.returned(KeptCalls::Provenance, parts.size() * word), &call);
  return result;
}

void Provenances::complete_returns() {
  while (completed_returns_ < returning_.size())
    for (ReturnInst *exit : returns_of(*returning_[completed_returns_++])) {
      Provenance result = derive(exit->getReturnValue());
      complete_phis();
      builder_.SetInsertPoint(exit);
      store_parts(builder_, parts_of(result, builder_), shop_.calls.returned(KeptCalls::Provenance, 0));
    }
}

/// The access of the holder itself may be out of bounds.
Value *Provenances::has_entries(const Provenance &holder, Value *size) {
  return builder_.CreateAnd({builder_.CreateIsNotNull(holder.table), builder_.CreateICmpULE(size, holder.readable),
                             builder_.CreateICmpULE(holder.offset, builder_.CreateSub(holder.readable, size))});
}

Value *Provenances::entry_of(const Provenance &holder) {
  return builder_.CreatePtrAdd(holder.table, builder_.CreateMul(holder.offset, builder_.getInt64(word)));
}

Provenance Provenances::of_stored(LoadInst &load) {
  const Provenance holder = derive(load.getPointerOperand());
  Instruction *after = load.getNextNode();
  if (isa<Constant>(holder.table)) return by_address(load, after);
  if (!blank_entry_) blank_entry_ = create_zeros(shop_.kernel, entry_size); // That of a null pointer.
  builder_.SetInsertPoint(after);
  Value *entry = builder_.CreateSelect(has_entries(holder, builder_.getInt64(word)), entry_of(holder), blank_entry_);
  Provenance recorded = sized(0, builder_.getInt64(0), builder_.getInt64(0));
  load_parts(builder_, parts_of(recorded, builder_, 0), builder_.CreatePtrAdd(entry, builder_.getInt64(word)), &load);
  Value *address = builder_.CreatePtrToInt(&load, builder_.getInt64Ty());
  BasicBlock *before = builder_.GetInsertBlock();
  shop_.enter_if(builder_.CreateICmpNE(builder_.CreateLoad(address->getType(), entry), address));
  Instruction *rejoin = &*builder_.GetInsertPoint();
  Provenance found = by_address(load, rejoin);
  builder_.SetInsertPoint(rejoin);
  return join(std::move(recorded), before, std::move(found), after->getParent());
}

void Provenances::record_stored_pointers(ArrayRef<Instruction *> instructions) {
  if (!shop_.has_helpers()) return;
  const auto with_table = [&](Value *pointer) -> std::optional<Provenance> {
    if (!may_be_private(pointer)) return std::nullopt;
    const Provenance holder = of(pointer);
    return isa<Constant>(holder.table) ? std::nullopt : std::optional(holder);
  };
  for (Instruction *instruction : instructions) {
    if (auto *store = dyn_cast<StoreInst>(instruction); store && store->getValueOperand()->getType()->isPointerTy()) {
      const std::optional<Provenance> holder = with_table(store->getPointerOperand());
      if (!holder) continue;
      Provenance stored = of(store->getValueOperand());
      builder_.SetInsertPoint(store);
      shop_.enter_if(has_entries(*holder, builder_.getInt64(word)), false);
      Value *entry = entry_of(*holder);
      builder_.CreateStore(builder_.CreatePtrToInt(store->getValueOperand(), builder_.getInt64Ty()), entry);
      store_parts(builder_, parts_of(stored, builder_, 0), builder_.CreatePtrAdd(entry, builder_.getInt64(word)));
    } else if (auto *copy = dyn_cast<MemTransferInst>(instruction)) {
      const std::optional<Provenance> to = with_table(copy->getRawDest()), from = with_table(copy->getRawSource());
      if (!to || !from) continue;
      builder_.SetInsertPoint(copy);
      Value *size = builder_.CreateZExt(copy->getLength(), builder_.getInt64Ty());
      shop_.enter_if(builder_.CreateAnd(has_entries(*to, size), has_entries(*from, size)), false);
      builder_.CreateMemMove(entry_of(*to), Align(word), entry_of(*from), Align(word),
                             builder_.CreateMul(size, builder_.getInt64(word)));
    }
  }
}

Provenance Provenances::of_variable(Value &variable) {
  const uint32_t object = shop_.object_of(variable);
  const uint64_t size = shop_.map.objects[object].size;
  const bool is_constant = variable.getType()->getPointerAddressSpace() == AddressSpace::Constant;
  Provenance provenance = sized(object, builder_.getInt64(size), builder_.getInt64(is_constant ? 0 : size));
  if (auto *own = dyn_cast<AllocaInst>(&variable))
    add_private_parts(provenance, *own->getFunction(), own->getAllocatedType());
  return provenance;
}

Provenance Provenances::of_constant(Constant &constant) {
  APInt distance(64, 0);
  Value *base = constant.stripAndAccumulateConstantOffsets(shop_.data, distance, true);
  if (isa<GlobalVariable>(base)) return moved(derive(base), builder_.getInt(distance));
  Provenance none = sized(0, builder_.getInt64(0), builder_.getInt64(0));
  if (const auto *address = dyn_cast<ConstantExpr>(base); address && address->getOpcode() == Instruction::IntToPtr) {
    shop_.go_to_entry();
    none = from_runtime(builder_.CreateZExt(address->getOperand(0), builder_.getInt64Ty()),
                        constant.getType()->getPointerAddressSpace());
  }
  return moved(std::move(none), builder_.getInt(distance));
}

Provenance Provenances::of_phi(PHINode &phi) {
  Provenance merged = sized(0, builder_.getInt64(0), builder_.getInt64(0));
  for (WeakTrackingVH *part : parts_of(merged, builder_))
    *part = PHINode::Create((*part)->getType(), phi.getNumIncomingValues(), "", phi.getIterator());
  incomplete_.push_back(&phi);
  return merged;
}

void Provenances::complete_phis() {
  std::vector<PHINode *> made;
  while (!incomplete_.empty()) {
    PHINode &phi = *incomplete_.back();
    incomplete_.pop_back();
    const auto parts = parts_of(known_.at(&phi), builder_);
    for (const Use &incoming : phi.incoming_values()) {
      Provenance source = derive(incoming);
      for (const auto [part, value] : zip(parts, parts_of(source, builder_)))
        cast<PHINode>(*part)->addIncoming(*value, phi.getIncomingBlock(incoming));
    }
    for (WeakTrackingVH *part : parts) made.push_back(cast<PHINode>(*part));
  }
  // A pointer that walks through one object keeps that object, and its size.
  const auto is_trivial = [](PHINode *phi) {
    Value *same = phi->hasConstantValue();
    if (!same) return false;
    phi->replaceAllUsesWith(same);
    phi->eraseFromParent();
    return true;
  };
  while (std::erase_if(made, is_trivial) != 0) {
  }
}

Provenance Provenances::choose(Value *condition, Provenance first, Provenance second) {
  for (const auto [part, other] : zip(parts_of(first, builder_), parts_of(second, builder_)))
    if (static_cast<Value *>(*part) != *other) *part = builder_.CreateSelect(condition, *part, *other);
  return first;
}

/// Any other address gets bounds that no access passes, and so a screen leaves it to the exact check.
Provenance Provenances::among_buffers(Value *address, unsigned space) {
  Provenance found = sized(0, builder_.getInt64(0), builder_.getInt64(0));
  for (const auto [object, about] : enumerate(shop_.map.objects)) {
    if (about.role != ObjectInfo::Role::Argument || about.is_image ||
        about.space != (space == AddressSpace::Constant ? AddressSpace::Constant : AddressSpace::Global))
      continue;
    const auto field = [&](size_t offset) { return shop_.load_field(shop_.record(object), offset); };
    Value *readable = field(offsetof(ObjectRecord, readable)), *writable = field(offsetof(ObjectRecord, writable));
    Provenance buffer = sized(object, readable, writable);
    buffer.offset = builder_.CreateSub(address, field(offsetof(ObjectRecord, base)));
    Value *is_inside = builder_.CreateICmpULT(buffer.offset, builder_.CreateOr(readable, writable));
    found = choose(is_inside, std::move(buffer), std::move(found));
  }
  return found;
}

Provenance Provenances::from_runtime(Value *address, unsigned space) {
  shop_.map.finds_objects = true;
  if (shop_.screen) return among_buffers(address, space);
  CallInst *record = shop_.call_hook("find", shop_.records()->getType(), {address});
  record->getCalledFunction()->setDoesNotAccessMemory();
  record->getCalledFunction()->setWillReturn();
  Value *null = Constant::getNullValue(builder_.getPtrTy());
  return {shop_.load_field(record, offsetof(ObjectRecord, id)),
          builder_.CreateSub(address, shop_.load_field(record, offsetof(ObjectRecord, base))),
          shop_.load_field(record, offsetof(ObjectRecord, readable)),
          shop_.load_field(record, offsetof(ObjectRecord, writable)),
          null,
          null};
}

/// For a pointer that has been in memory or in an integer: the object that it points into now.
Provenance Provenances::by_address(Instruction &pointer, Instruction *after) {
  const unsigned space = pointer.getType()->getPointerAddressSpace();
  SmallVector<std::pair<Value *, Provenance>> candidates;
  for (Value *object : escaped_) {
    const unsigned home = object->getType()->getPointerAddressSpace();
    if (home != space && (space != AddressSpace::Generic || home == AddressSpace::Constant)) continue;
    candidates.emplace_back(object, derive(object));
    if (!isa<Argument>(object) && padded_.insert(object).second)
      pad(*object, cast<ConstantInt>(candidates.back().second.readable)->getZExtValue());
  }

  builder_.SetInsertPoint(after);
  Value *address = builder_.CreatePtrToInt(&pointer, builder_.getInt64Ty());
  Provenance found = sized(0, builder_.getInt64(0), builder_.getInt64(0));
  found.offset = address;
  for (auto &[object, candidate] : candidates) {
    candidate.offset = builder_.CreateSub(address, builder_.CreatePtrToInt(object, address->getType()));
    Value *is_inside = builder_.CreateICmpULE(candidate.offset, candidate.readable);
    found = choose(is_inside, std::move(candidate), std::move(found));
  }
  if (space == AddressSpace::Private || space == AddressSpace::Local) return found;
  if (candidates.empty()) return from_runtime(address, space);

  BasicBlock *before = builder_.GetInsertBlock();
  shop_.enter_if(builder_.CreateIsNull(found.object), space == AddressSpace::Constant);
  Provenance asked = from_runtime(address, space);
  return join(std::move(found), before, std::move(asked), after->getParent());
}

/// The second comes from the block where the builder stands.
Provenance Provenances::join(Provenance first, BasicBlock *from, Provenance second, BasicBlock *at) {
  for (const auto [part, other] : zip(parts_of(first, builder_), parts_of(second, builder_))) {
    if (static_cast<Value *>(*part) == *other) continue;
    PHINode *either = PHINode::Create((*part)->getType(), 2, "", at->begin());
    either->addIncoming(*part, from);
    either->addIncoming(*other, builder_.GetInsertBlock());
    *part = either;
  }
  return first;
}

} // namespace runnel::check
