#include "instrument/screen/steps.h"

#include "instrument/screen/plan.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::check {

/// Text cannot be taken back, and so only the exact check prints.
static bool prints(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == "__runnel_printf";
}

Value *opaque(Workshop &shop, Value *address, unsigned which) {
  return shop.builder.CreatePtrAdd(address,
                                   shop.screen_field(offsetof(ScreenRecord, zeros) + which * sizeof(uint64_t)));
}

Value *is_switched_on(Workshop &shop, unsigned index) {
  return create_marker(shop.builder, Marker::Switch, shop.builder.getInt1Ty(), {shop.builder.getInt32(index)});
}

ScreenSteps::ScreenSteps(Workshop &shop)
    : shop_(shop), builder_(shop.builder), waits_(shop.create_variable(shop.kernel, builder_.getInt32(1))),
      last_event_(shop.create_variable(shop.kernel, builder_.getInt64(0))),
      unwaited_(shop.create_variable(shop.kernel, builder_.getInt64(0))) {
  for (Value *&phase : phases_) phase = shop.create_variable(shop.kernel, builder_.getInt32(1));
}

Value *ScreenSteps::load(Value *variable) {
  return builder_.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable);
}

Value *ScreenSteps::phase(bool local) { return load(phases_[local]); }
Value *ScreenSteps::waits() { return load(waits_); }

Value *ScreenSteps::create_words(uint64_t count) {
  Type *type = ArrayType::get(builder_.getInt32Ty(), count);
  auto *words = new GlobalVariable(shop_.module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                                   "screen", nullptr, GlobalValue::NotThreadLocal, AddressSpace::Local);
  words->setAlignment(Align(8));
  clear_words(words, builder_.getInt64(count));
  return words;
}

Value *ScreenSteps::group_size() {
  Value *size = builder_.getInt64(1);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    size =
        builder_.CreateMul(shop_.call_work_item_function("_Z14get_local_sizej", {builder_.getInt32(dimension)}), size);
  return size;
}

/// While all have taken the same steps, each takes its next one before any takes a further one.
void ScreenSteps::compare_step(Value *site, Value *iteration, ArrayRef<Value *> arguments) {
  Type *word = builder_.getInt64Ty();
  Value *parity = builder_.CreateXor(load(steps_), 1);
  builder_.CreateStore(parity, steps_);
  const ConditionalCode with_peers(shop_, is_switched_on(shop_, HasPeers));
  Value *is_later = nullptr;
  const auto compare = [&](unsigned offset, Value *mine) {
    const auto at = [&](Value *base) { return builder_.CreatePtrAdd(base, builder_.getInt64(offset)); };
    Value *seen = builder_.CreateLoad(word, at(opaque(shop_, last_step_, 0)));
    builder_.CreateStore(mine, at(last_step_));
    if (!is_later) is_later = builder_.CreateICmpEQ(builder_.CreateAnd(seen, 1), parity);
    shop_.doubt(builder_.CreateAnd(is_later, builder_.CreateICmpNE(seen, mine)));
    shop_.doubt(builder_.CreateICmpNE(builder_.CreateLoad(word, at(opaque(shop_, last_step_, 1))), mine));
  };
  compare(0, builder_.CreateOr({builder_.CreateShl(iteration, 32), builder_.CreateShl(site, 1), parity}));
  for (const auto [index, argument] : enumerate(arguments))
    if (!isa<Constant>(argument)) compare((index + 1) * sizeof(uint64_t), argument);
}

void ScreenSteps::arrive(CallInst &hook) {
  Value *flags = hook.getArgOperand(3);
  compare_step(hook.getArgOperand(1), hook.getArgOperand(4), flags);
  for (const bool local : {false, true}) {
    if (!may_fence(shop_, hook, local)) continue;
    Value *fences = builder_.CreateIsNotNull(builder_.CreateAnd(flags, fence_bits(local)));
    builder_.CreateStore(builder_.CreateAdd(phase(local), builder_.CreateZExt(fences, builder_.getInt32Ty())),
                         phases_[local]);
  }
}

void ScreenSteps::arrive_in_sub_group(CallInst &hook) {
  Value *width = builder_.CreateZExt(shop_.call_primitive("__runnel_sub_group_size", builder_.getInt32Ty(), {}),
                                     builder_.getInt64Ty());
  Value *first = builder_.CreateAnd(hook.getArgOperand(2), builder_.CreateNeg(width));
  Value *size = builder_.CreateBinaryIntrinsic(Intrinsic::umin, width, builder_.CreateSub(group_size(), first));
  shop_.doubt(builder_.CreateICmpNE(builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, hook.getArgOperand(3)), size));
}

Value *ScreenSteps::bit_of_event(Value *event) {
  Value *age = builder_.CreateSub(load(last_event_), event);
  shop_.doubt(builder_.CreateOr(builder_.CreateIsNull(event), builder_.CreateICmpUGE(age, builder_.getInt64(64))));
  return builder_.CreateShl(builder_.getInt64(1), builder_.CreateAnd(event, 63));
}

/// Returns its event.
Value *ScreenSteps::start_copy(CallInst &hook) {
  SmallVector<Value *> arguments;
  for (Value *argument : drop_begin(hook.args(), 3))
    arguments.push_back(builder_.CreateBitOrPointerCast(argument, builder_.getInt64Ty()));
  compare_step(hook.getArgOperand(1), builder_.getInt64(0), arguments);
  shop_.call_primitive("__runnel_barrier", builder_.getVoidTy(), {builder_.getInt32(LocalFence)});
  Value *is_new = builder_.CreateIsNull(arguments.back());
  Value *last = builder_.CreateAdd(load(last_event_), builder_.CreateZExt(is_new, builder_.getInt64Ty()));
  builder_.CreateStore(last, last_event_);
  Value *event = builder_.CreateSelect(is_new, last, arguments.back()), *bit = bit_of_event(event);
  Value *unwaited = load(unwaited_);
  shop_.doubt(builder_.CreateAnd(is_new, builder_.CreateIsNotNull(builder_.CreateAnd(unwaited, bit))));
  builder_.CreateStore(builder_.CreateOr(unwaited, bit), unwaited_);
  return event;
}

void ScreenSteps::wait(CallInst &hook) {
  Type *word = builder_.getInt64Ty();
  Value *list = hook.getArgOperand(4);
  builder_.CreateStore(builder_.CreateAdd(waits(), builder_.getInt32(1)), waits_);
  // A variable's address is not null, and stays out of memory if nothing asks.
  Value *has_list = all_of(objects_of(list), IsaPred<AllocaInst>) ? builder_.getTrue() : builder_.CreateIsNotNull(list);
  shop_.doubt(builder_.CreateNot(has_list));
  const ConditionalCode with_list(shop_, has_list);
  SmallVector<Value *> events;
  for (unsigned index = 0; index < constant_operand(hook, 3); ++index) {
    Value *event = events.emplace_back(builder_.CreateLoad(word, builder_.CreateConstGEP1_32(word, list, index)));
    Value *others = builder_.CreateNot(bit_of_event(event));
    builder_.CreateStore(builder_.CreateAnd(load(unwaited_), others), unwaited_);
  }
  compare_step(hook.getArgOperand(1), builder_.getInt64(0), events);
}

void ScreenSteps::end() {
  if (!steps_) return;
  shop_.doubt(builder_.CreateIsNotNull(load(unwaited_)));
  compare_step(builder_.getInt64(shop_.map.sites.size()), builder_.getInt64(0), {});
}

void ScreenSteps::start_group() {
  if (cleared_.empty()) return;
  // The entry block keeps its values, which helpers may name.
  BasicBlock &entry = shop_.kernel.getEntryBlock();
  Instruction *start = &*find_if(entry, [](Instruction &at) { return as_hook(&at, "begin") != nullptr; });
  for (const auto &[words, count] : cleared_) {
    builder_.SetInsertPoint(start);
    Value *first = builder_.CreateTrunc(shop_.local_item(), builder_.getInt32Ty());
    Value *step = builder_.CreateTrunc(group_size(), first->getType());
    Value *end = builder_.CreateTrunc(count, first->getType());
    BasicBlock *before = start->getParent(), *after = before->splitBasicBlock(start);
    BasicBlock *body = BasicBlock::Create(builder_.getContext(), "clear", &shop_.kernel, after);
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);
    builder_.CreateCondBr(builder_.CreateICmpSLT(first, end), body, after);
    builder_.SetInsertPoint(body);
    PHINode *index = builder_.CreatePHI(first->getType(), 2);
    builder_.CreateStore(builder_.getInt32(0), builder_.CreateGEP(builder_.getInt32Ty(), words, index));
    Value *next = builder_.CreateAdd(index, step);
    index->addIncoming(first, before);
    index->addIncoming(next, body);
    builder_.CreateCondBr(builder_.CreateICmpSLT(next, end), body, after);
  }
  builder_.SetInsertPoint(start);
  shop_.call_primitive("__runnel_barrier", builder_.getVoidTy(), {builder_.getInt32(LocalFence)});
}

void ScreenSteps::lower() {
  const std::vector<Instruction *> all = shop_.instructions();
  const auto calls = [&](StringRef hook) {
    return any_of(all, [&](Instruction *call) { return as_hook(call, hook); });
  };
  if (const bool copies = calls("copy") || calls("wait"); copies || calls("arrive")) {
    steps_ = shop_.create_variable(shop_.kernel, builder_.getInt64(0));
    last_step_ = create_words(2 * (1 + uint64_t{copies ? most_awaited_events : 1}));
  }
  start_group();
  for (Instruction *instruction : all) {
    builder_.SetInsertPoint(instruction);
    if (CallInst *hook = as_hook(instruction, "arrive")) {
      arrive(*hook);
    } else if (CallInst *hook = as_hook(instruction, "sub_group")) {
      arrive_in_sub_group(*hook);
    } else if (as_hook(instruction, "end")) {
      end();
    } else if (CallInst *hook = as_hook(instruction, "copy")) {
      hook->replaceAllUsesWith(start_copy(*hook));
    } else if (CallInst *hook = as_hook(instruction, "wait")) {
      wait(*hook);
    } else if (as_hook(instruction, "texel") || prints(*instruction)) {
      shop_.doubt(builder_.getTrue());
      if (!instruction->use_empty()) instruction->replaceAllUsesWith(builder_.getInt32(0));
    } else if (!as_hook(instruction, "begin") && !as_hook(instruction, "fence")) {
      continue;
    }
    instruction->eraseFromParent();
  }
}

} // namespace runnel::check
