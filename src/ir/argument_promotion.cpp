#include "ir/argument_promotion.h"

#include "ir/helpers.h"
#include "support/invariant.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>

#include <optional>

using namespace llvm;

namespace runnel::ir {
namespace {

/// More would go through the stack anyway.
constexpr size_t most_fields = 64;
constexpr int64_t farthest_field = 4096;

bool may_be_captured(const Value &pointer) { return PointerMayBeCaptured(&pointer, true, /*MaxUsesToExplore=*/-1U); }

/// Whether each is written, by its offset and type.
using Fields = MapVector<std::pair<int64_t, Type *>, bool>;

std::optional<Fields> fields_used_through(const Argument &parameter) {
  const DataLayout &data = parameter.getParent()->getDataLayout();
  Fields fields;
  SmallVector<std::pair<const Value *, int64_t>> pointers{{&parameter, 0}};
  while (!pointers.empty()) {
    const auto [pointer, offset] = pointers.pop_back_val();
    if (offset < 0 || offset > farthest_field) return std::nullopt;
    for (const Use &use : pointer->uses()) {
      const auto *user = cast<Instruction>(use.getUser());
      APInt step(data.getIndexTypeSizeInBits(pointer->getType()), 0);
      const auto *address = dyn_cast<GetElementPtrInst>(user);
      if (isa<AddrSpaceCastInst>(user) || (address && address->accumulateConstantOffset(data, step)))
        pointers.emplace_back(user, offset + step.truncSSat(31).getSExtValue());
      else if (isa<LoadInst, StoreInst>(user) && use.getOperandNo() == unsigned{isa<StoreInst>(user)} &&
               !user->isVolatile() && !user->isAtomic())
        fields[{offset, getLoadStoreType(user)}] |= isa<StoreInst>(user);
      else
        return std::nullopt;
    }
  }
  return fields;
}

bool may_write(const std::optional<Fields> &fields) {
  return !fields || any_of(*fields, [](const auto &field) { return field.second; });
}

struct Field {
  unsigned parameter;
  int64_t offset;
  Type *type;
  bool is_written;

  Value *address(IRBuilder<> &builder, Value *base) const {
    return builder.CreatePtrAdd(base, builder.getInt64(offset));
  }
  Value *load(IRBuilder<> &builder, Value *base) const {
    return builder.CreateAlignedLoad(type, address(builder, base), Align(1));
  }
  void store(IRBuilder<> &builder, Value *base, Value *value) const {
    builder.CreateAlignedStore(value, address(builder, base), Align(1));
  }
};

/// The written fields, and then the helper's own result.
Type *result_with(ArrayRef<Field> written, Type *result) {
  if (written.empty()) return result;
  SmallVector<Type *> types;
  for (const Field &field : written) types.push_back(field.type);
  if (!result->isVoidTy()) types.push_back(result);
  return StructType::get(result->getContext(), types);
}

/// The body works on a copy, which takes care of fields that overlap.
void work_on_copies(Function &helper, ArrayRef<Field> fields, ArrayRef<Field> written) {
  IRBuilder<> builder(&helper.getEntryBlock(), helper.getEntryBlock().begin());
  builder.SetCurrentDebugLocation({});
  SmallMapVector<unsigned, uint64_t, 4> sizes;
  for (const Field &field : fields)
    sizes[field.parameter] =
        std::max<uint64_t>(sizes[field.parameter], field.offset + helper.getDataLayout().getTypeAllocSize(field.type));
  SmallDenseMap<unsigned, Value *> copies;
  for (const auto &[parameter, size] : sizes) {
    AllocaInst *copy = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), size));
    copy->setAlignment(Align(16));
    copies[parameter] = copy;
    Argument *pointer = helper.getArg(parameter);
    pointer->replaceAllUsesWith(builder.CreateAddrSpaceCast(copies[parameter], pointer->getType()));
  }
  for (const auto [field, value] : zip(fields, drop_begin(helper.args(), helper.arg_size() - fields.size())))
    field.store(builder, copies[field.parameter], &value);
  for (BasicBlock &block : helper) {
    auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
    if (!exit || written.empty()) continue;
    builder.SetInsertPoint(exit);
    SmallVector<Value *> results;
    for (const Field &field : written) results.push_back(field.load(builder, copies[field.parameter]));
    if (exit->getReturnValue()) results.push_back(exit->getReturnValue());
    builder.CreateAggregateRet(results.data(), results.size());
    exit->eraseFromParent();
  }
}

Function &pass_fields(Function &helper, ArrayRef<Field> fields) {
  const SmallVector<Field> written = filter_to_vector(fields, std::mem_fn(&Field::is_written));
  const auto rewrite_call = [&](IRBuilder<> &builder, CallInst &old, Function &changed) -> Value * {
    SmallVector<Value *> arguments(old.args());
    for (const Field &field : fields) {
      // The helper may not have read it, and it may never have been set.
      arguments.push_back(builder.CreateFreeze(field.load(builder, old.getArgOperand(field.parameter))));
      arguments[field.parameter] = PoisonValue::get(arguments[field.parameter]->getType());
    }
    CallInst *call = builder.CreateCall(&changed, arguments);
    for (const auto [index, field] : enumerate(written))
      field.store(builder, old.getArgOperand(field.parameter), builder.CreateExtractValue(call, index));
    return written.empty() || old.getType()->isVoidTy() ? call : builder.CreateExtractValue(call, written.size());
  };
  const SmallVector<Type *> types = map_to_vector(fields, std::mem_fn(&Field::type));
  Function &changed = change_signature(helper, {result_with(written, helper.getReturnType()), {}, types}, rewrite_call);
  work_on_copies(changed, fields, written);
  return changed;
}

} // namespace

ArgumentPromotion::ArgumentPromotion(Function &root) {
  const SmallVector<Function *> helpers = helpers_of(root);
  for (Function *helper : helpers)
    for (Argument &parameter : helper->args())
      if (parameter.getType()->isPointerTy() && !may_be_captured(parameter))
        parameter.addAttr(Attribute::getWithCaptureInfo(root.getContext(), CaptureInfo::none()));
  for (Function *helper : reverse(helpers)) note_calls(*helper);
}

uint64_t ArgumentPromotion::owned_bytes(const Value &pointer, const DataLayout &data) {
  int64_t offset = 0;
  const Value *object = GetPointerBaseWithConstantOffset(&pointer, offset, data);
  uint64_t size = 0;
  if (const auto *parameter = dyn_cast<Argument>(object); parameter && parameters_.contains(parameter->getParent())) {
    size = parameters_[parameter->getParent()].owned_bytes[parameter->getArgNo()];
  } else if (const auto *variable = dyn_cast<AllocaInst>(object)) {
    const auto [entry, is_new] = is_captured_.try_emplace(object);
    if (is_new) entry->second = may_be_captured(*object);
    if (!entry->second) size = variable->getAllocationSize(data)->getFixedValue();
  }
  return size - std::min<uint64_t>(offset, size);
}

void ArgumentPromotion::note_calls(Function &helper) {
  Parameters facts{SmallVector<uint64_t>(helper.arg_size(), farthest_field)};
  const auto may_be_same = [&](const Value *a, const Value *b) {
    if (a == b || !isa<Argument>(a) || !isa<Argument>(b)) return a == b;
    const auto caller = parameters_.find(cast<Argument>(a)->getParent());
    return caller != parameters_.end() &&
           caller->second.may_share.contains({cast<Argument>(a)->getArgNo(), cast<Argument>(b)->getArgNo()});
  };
  for (const CallInst *call : calls_of(helper)) {
    SmallVector<std::pair<unsigned, const Value *>> origins;
    for (const auto [index, argument] : enumerate(call->args())) {
      if (!argument->getType()->isPointerTy()) continue;
      facts.owned_bytes[index] = std::min(facts.owned_bytes[index], owned_bytes(*argument, helper.getDataLayout()));
      SmallVector<const Value *> objects;
      getUnderlyingObjects(argument, objects, nullptr, 0);
      for (const Value *object : objects) origins.emplace_back(index, object);
    }
    for (const auto &[first, first_object] : origins)
      for (const auto &[second, second_object] : origins)
        if (first != second && may_be_same(first_object, second_object)) facts.may_share.insert({first, second});
  }
  parameters_[&helper] = std::move(facts);
}

Function &ArgumentPromotion::promote(Function &helper) const {
  invariant(parameters_.contains(&helper), "a helper that is promoted was called when the calls were noted");
  const Parameters &facts = parameters_.at(&helper);
  SmallVector<std::optional<Fields>> used;
  for (const Argument &parameter : helper.args())
    used.push_back(parameter.getType()->isPointerTy() ? fields_used_through(parameter) : Fields());
  const auto conflicts = [&](unsigned index) {
    return any_of(seq<unsigned>(used.size()), [&](unsigned other) {
      return facts.may_share.contains({index, other}) && (may_write(used[index]) || may_write(used[other]));
    });
  };
  SmallVector<Field> fields;
  for (unsigned index = 0; index < used.size(); ++index) {
    // The caller reads every field, even those that this call would have left alone.
    const auto is_owned = [&](const std::pair<int64_t, Type *> &place) {
      return place.first + helper.getDataLayout().getTypeStoreSize(place.second) <= facts.owned_bytes[index];
    };
    if (!used[index] || fields.size() + used[index]->size() > most_fields || !all_of(used[index]->keys(), is_owned) ||
        conflicts(index))
      continue;
    for (const auto &[place, is_written] : *used[index])
      fields.push_back({index, place.first, place.second, is_written});
  }
  return fields.empty() ? helper : pass_fields(helper, fields);
}

} // namespace runnel::ir
