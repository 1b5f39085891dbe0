#include "targets/cpu/debuggable.h"

#include "ir/source_loops.h"
#include "ir/spir.h"
#include "protocol/work_item.h"
#include "simd/item_function.h"
#include "targets/cpu/debug_description.h"
#include "targets/cpu/primitives.h"
#include "targets/cpu/retarget.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

bool is_users(const Function &function) { return function.getName().ends_with(".user"); }

/// So that a step, a backtrace or a crash never ends inside the library.
void inline_library(Function &function) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction)) calls.push_back(call);
  while (!calls.empty()) {
    CallBase *call = calls.pop_back_val();
    const Function *callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || is_users(*callee) || callee->hasFnAttribute(Attribute::NoInline))
      continue;
    InlineFunctionInfo information;
    if (InlineFunction(*call, information, false, nullptr, /*InsertLifetime=*/false).isSuccess())
      append_range(calls, information.InlinedCallSites);
  }
}

/// Work-items meet in the order of the code, so none may start a loop's next trip while others are still in this one.
void meet_after_each_trip(Module &module) {
  const ir::Functions collectives = ir::sub_group_functions(module);
  const auto is_collective = [&](const Instruction &call) {
    return isa<CallInst>(call) && collectives.contains(cast<CallInst>(call).getCalledFunction());
  };
  for (Function *function : make_filter_range(collectives, [](const Function *caller) { return is_users(*caller); }))
    for (const ir::SourceLoop &loop : ir::source_loops(*function)) {
      if (none_of(loop.blocks, [&](const BasicBlock *block) { return any_of(*block, is_collective); })) continue;
      BasicBlock *latch = SplitBlockPredecessors(loop.blocks.front(), loop.latches.getArrayRef(), ".trip");
      latch->moveAfter(loop.blocks.back());
      IRBuilder<> builder(latch->getTerminator());
      builder.CreateCall(module.getOrInsertFunction("__runnel_sub_group_barrier", builder.getVoidTy()));
    }
}

class Lowering {
public:
  explicit Lowering(Module &module) : module_(module), builder_(module.getContext()) {
    Type *type = ArrayType::get(builder_.getInt64Ty(), sizeof(WorkItem) / sizeof(uint64_t));
    item_ = new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, Constant::getNullValue(type),
                               work_item_symbol);
    item_->setDSOLocal(true);
    describe_work_item(*item_);
  }

  void lower(Function &function, const compiler::KernelInfo &kernel) {
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      builder_.SetInsertPoint(&instruction);
      auto *call = dyn_cast<CallInst>(&instruction);
      if (kernel.uses_sub_groups && (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty())
        call_host("poll", builder_.getVoidTy());
      if (instruction.isLifetimeStartOrEnd()) {
        instruction.eraseFromParent();
      } else if (Value *value = call && call->getCalledOperand()->hasName() ? value_of(*call) : nullptr) {
        if (!call->use_empty()) call->replaceAllUsesWith(builder_.CreateZExtOrTrunc(value, call->getType()));
        call->eraseFromParent();
      }
    }
  }

  /// At the first line, where the arguments have their values.
  void stop_if_chosen(Function &kernel) {
    const auto first = find_if(kernel.getEntryBlock(),
                               [](const Instruction &at) { return at.getDebugLoc() && at.getDebugLoc().getLine(); });
    if (first == kernel.getEntryBlock().end()) return;
    for (Instruction &before : make_range(kernel.getEntryBlock().begin(), first)) before.setDebugLoc({});
    for (Instruction &later : make_early_inc_range(make_range(first, kernel.getEntryBlock().end())))
      if (isa<AllocaInst>(later)) later.moveBefore(kernel.getEntryBlock().begin());
    builder_.SetInsertPoint(&*first);
    Value *is_chosen = builder_.CreateIsNotNull(word(offsetof(WorkItem, is_chosen), builder_.getInt32(0)));
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(is_chosen, first, false));
    builder_.CreateIntrinsic(Intrinsic::debugtrap, {});
    // The debugger takes the next instruction for the place of the stop, so there must be one on this line.
    builder_.CreateStore(builder_.getInt64(0), address(offsetof(WorkItem, is_chosen)));
  }

private:
  Value *address(size_t offset) { return builder_.CreatePtrAdd(item_, builder_.getInt64(offset)); }
  Value *word(size_t offset, Value *index) {
    return builder_.CreateLoad(builder_.getInt64Ty(),
                               builder_.CreateGEP(builder_.getInt64Ty(), address(offset), index));
  }

  template <class... Values> Value *call_host(StringRef name, Type *result, Values *...arguments) {
    return builder_.CreateCall(
        module_.getOrInsertFunction(("__runnel_item_" + name).str(), result, arguments->getType()...), {arguments...});
  }

  Value *value_of(CallInst &call) {
    if (!cast<GlobalValue>(call.getCalledOperand())->isDeclaration()) return nullptr;
    StringRef name = spir::source_spelling(call.getCalledOperand()->getName());
    if (name.consume_front("get_")) return query(name, call);
    if (name == "__runnel_is_local") return is_local(to_word(call.getArgOperand(0)));
    if (name == "__runnel_is_private") return call_host("is_private", builder_.getInt8Ty(), call.getArgOperand(0));
    if (name == "__runnel_image_format") return builder_.CreateLoad(call.getType(), call.getArgOperand(0));
    switch (simd::primitive_of(call)) {
    case simd::Primitive::Barrier: return call_host("barrier", builder_.getVoidTy());
    case simd::Primitive::SubGroupBarrier: return meet(Offer::Barrier, call);
    case simd::Primitive::Ballot: return meet(Offer::Ballot, call);
    case simd::Primitive::Shuffle: return meet(Offer::Shuffle, call);
    case simd::Primitive::Combine:
      return meet(call.getType()->isFloatingPointTy() ? Offer::CombineReal
                  : name.contains("combine_u")        ? Offer::CombineUnsigned
                                                      : Offer::CombineSigned,
                  call);
    default: return nullptr;
    }
  }

  Value *query(StringRef name, CallInst &call) {
    for (const WorkItemField &field : work_item_fields) {
      if (name != field.name) continue;
      if (!field.is_triple) return word(field.offset, builder_.getInt32(0));
      Value *is_valid = builder_.CreateICmpULT(call.getArgOperand(0), builder_.getInt32(3));
      Value *answer = word(field.offset, builder_.CreateSelect(is_valid, call.getArgOperand(0), builder_.getInt32(0)));
      return builder_.CreateSelect(is_valid, answer, builder_.getInt64(name.ends_with("size") || name == "num_groups"));
    }
    return nullptr;
  }

  /// Local variables stay variables of the object, where a debugger finds them.
  Value *is_local(Value *address) {
    Value *inside = builder_.CreateIsNotNull(call_host("is_local", builder_.getInt8Ty(), address));
    for (GlobalVariable &variable : module_.globals()) {
      if (variable.getAddressSpace() != spir::Local) continue;
      Value *size = builder_.getInt64(module_.getDataLayout().getTypeAllocSize(variable.getValueType()));
      inside = builder_.CreateOr(inside, builder_.CreateICmpULT(builder_.CreateSub(address, to_word(&variable)), size));
    }
    return inside;
  }

  Value *to_word(Value *value) {
    if (value->getType()->isPointerTy()) return builder_.CreatePtrToInt(value, builder_.getInt64Ty());
    Type *bits = builder_.getIntNTy(value->getType()->getScalarSizeInBits());
    return builder_.CreateZExt(builder_.CreateBitCast(value, bits), builder_.getInt64Ty());
  }

  Value *meet(Offer::Kind kind, CallInst &call) {
    BasicBlock &entry = call.getFunction()->getEntryBlock();
    Value *offer = new AllocaInst(builder_.getInt64Ty(), 0, builder_.getInt32(sizeof(Offer) / 8), "", entry.begin());
    const auto put = [&](size_t offset, Value *value) {
      builder_.CreateStore(value, builder_.CreatePtrAdd(offer, builder_.getInt64(offset)));
    };
    const unsigned bits = call.getType()->getScalarSizeInBits();
    put(offsetof(Offer, kind), builder_.getInt32(kind));
    put(offsetof(Offer, bits), builder_.getInt32(bits));
    for (const Use &operand : call.args()) put(offsetof(Offer, value) + 8 * operand.getOperandNo(), to_word(operand));
    Value *result = call_host("meet", builder_.getInt64Ty(), offer);
    return bits ? builder_.CreateBitCast(builder_.CreateTrunc(result, builder_.getIntNTy(bits)), call.getType())
                : result;
  }

  Module &module_;
  IRBuilder<> builder_;
  GlobalVariable *item_;
};

void build_item_entry(Function &kernel, const compiler::KernelInfo &info) {
  IRBuilder<> builder(kernel.getContext());
  Function *entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getPtrTy()}, false),
                       Function::ExternalLinkage, entry_symbol(info), kernel.getParent());
  set_target_attributes(*entry);
  builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "entry", entry));
  SmallVector<Value *> arguments;
  for (const auto [declared, slot] : zip(kernel.args(), info.arguments)) {
    Value *bytes = builder.CreatePtrAdd(entry->getArg(0), builder.getInt64(slot.offset));
    if (Type *record = declared.getParamByValType()) {
      AllocaInst *aligned = builder.CreateAlloca(record);
      aligned->setAlignment(declared.getParamAlign().valueOrOne());
      builder.CreateMemCpy(aligned, Align(1), bytes, Align(1), slot.size);
      arguments.push_back(aligned);
    } else if (slot.kind == compiler::ArgumentKind::Local) {
      Value *place = builder.CreatePtrAdd(entry->getArg(1), builder.CreateLoad(builder.getInt64Ty(), bytes));
      arguments.push_back(builder.CreateAddrSpaceCast(place, declared.getType()));
    } else {
      arguments.push_back(builder.CreateAlignedLoad(declared.getType(), bytes, Align(8)));
    }
  }
  builder.CreateCall(&kernel, arguments)
      ->setAttributes(kernel.getAttributes().removeFnAttributes(builder.getContext()));
  builder.CreateRetVoid();
}

} // namespace

CodeNeeds make_debuggable(Module &module, const compiler::KernelInfo &info) {
  Function &kernel = *module.getFunction(info.name);
  kernel.setName(info.name + ".user"); // It may be called memcpy.
  kernel.setLinkage(GlobalValue::InternalLinkage);
  meet_after_each_trip(module);
  for (Function &function : module)
    if (is_users(function)) inline_library(function);
  Lowering lowering(module);
  for (Function &function : module) lowering.lower(function, info);
  lowering.stop_if_chosen(kernel);
  build_item_entry(kernel, info);

  // No call is recursive, and each value has at most one slot, of at most 16 doubles.
  constexpr uint64_t for_the_host = 256 << 10, per_value = 128;
  CodeNeeds needs{.stack_bytes = for_the_host + 2 * (info.private_bytes + info.argument_block_size)};
  // On Arm gdb cannot step through the loader's bridges, so calls of the host go straight there.
  module.setRtLibUseGOT();
  for (Function &function : module) {
    if (function.isDeclaration()) {
      if (!function.isIntrinsic()) function.addFnAttr(Attribute::NonLazyBind);
      continue;
    }
    lower_primitives(function);
    function.addFnAttr("frame-pointer", "all");
    function.setUWTableKind(UWTableKind::Async);
    needs.stack_bytes += per_value * function.getInstructionCount();
  }
  return needs;
}

} // namespace runnel::cpu
