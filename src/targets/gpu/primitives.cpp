#include "targets/gpu/primitives.h"

#include "ir/builtin_linking.h"
#include "protocol/image_descriptor.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

/// A handle is an offset into the array of descriptors, plus this so that none is null.
constexpr uint64_t first_handle = 256;

void buffer_printf(Function &primitive) {
  Module &module = *primitive.getParent();
  IRBuilder<> builder(module.getContext());
  Type *buffer = builder.getPtrTy(spir::Global);
  const FunctionCallee find = module.getOrInsertFunction("__runnel_printf_buffer", buffer);
  const FunctionCallee print =
      module.getOrInsertFunction("__runnel_buffered_printf", builder.getInt32Ty(), buffer,
                                 primitive.getArg(0)->getType(), primitive.getArg(1)->getType());
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", &primitive));
  builder.CreateRet(builder.CreateCall(print, {builder.CreateCall(find), primitive.getArg(0), primitive.getArg(1)}));
  primitive.setLinkage(GlobalValue::InternalLinkage);
}

/// The library's size allows for sub-groups of one work-item.
void shrink_group_slots(GlobalVariable &slots) {
  constexpr uint64_t narrowest_sub_group = 32;
  Type *type = ArrayType::get(slots.getValueType()->getArrayElementType(), 2 + max_group_size / narrowest_sub_group);
  slots.replaceInitializer(UndefValue::get(type));
}

class Lowering {
public:
  Lowering(Function &item, const Subject &subject)
      : item_(item), subject_(subject), target_(subject.target), builder_(item.getContext()),
        frame_(subject, item, builder_) {}

  /// Returns false for a call that is no primitive.
  bool lower(CallInst &call) {
    builder_.SetInsertPoint(&call);
    const StringRef name = spir::source_spelling(call.getCalledOperand()->getName());
    if (name == "__runnel_barrier") return subject_.facts.lone_items || (target_.barrier(builder_), true);
    if (name == "__runnel_sub_group_barrier") return target_.sub_group_barrier(builder_), true;
    Value *value = name.starts_with("get_") ? work_item_value(name, call) : other_value(name, call);
    if (value) call.replaceAllUsesWith(value);
    return value;
  }

private:
  using Query = Value *(Frame::*)(unsigned);

  Value *work_item_value(StringRef name, CallInst &call) {
    struct Function {
      StringRef name;
      Query query;
      uint64_t beyond;
    };
    static const Function functions[] = {
        {"get_global_id", &Frame::global_id, 0},     {"get_local_id", &Frame::local_id, 0},
        {"get_group_id", &Frame::group_id, 0},       {"get_global_offset", &Frame::global_offset, 0},
        {"get_global_size", &Frame::global_size, 1}, {"get_local_size", &Frame::local_size, 1},
        {"get_num_groups", &Frame::group_count, 1},  {"get_enqueued_local_size", &Frame::enqueued_size, 1}};
    if (subject_.facts.lone_items) {
      if (name == "get_local_id" || name == "get_local_linear_id") return builder_.getInt64(0);
      if (name.ends_with("_local_size")) return builder_.getInt64(1);
      if (name == "get_group_id") return by_dimension(call.getArgOperand(0), &Frame::position, 0);
      if (name == "get_num_groups") name = "get_global_size";
    }
    for (const Function &function : functions)
      if (name == function.name) return by_dimension(call.getArgOperand(0), function.query, function.beyond);
    if (name == "get_work_dim") return frame_.field(offsetof(LaunchRecord, work_dim), call.getType());
    if (name == "get_global_linear_id") return linear_id(&Frame::position, &Frame::global_size, builder_.getInt64Ty());
    if (name == "get_local_linear_id") return linear_id(&Frame::local_id, &Frame::local_size, builder_.getInt32Ty());
    return nullptr;
  }

  Value *other_value(StringRef name, CallInst &call) {
    if (name == "__runnel_printf_buffer") return frame_.global_pointer(offsetof(LaunchRecord, printf_buffer));
    Value *operand = call.arg_empty() ? nullptr : call.getArgOperand(0);
    if (name == "__runnel_is_local") return target_.is_in(builder_, operand, spir::Local);
    if (name == "__runnel_is_private") return target_.is_in(builder_, operand, spir::Private);
    if (name == "__runnel_rsqrt_estimate") return target_.rsqrt_estimate(builder_, operand);
    if (name == "__runnel_sub_group_ballot") return target_.ballot(builder_, operand);
    if (name.starts_with("__runnel_sub_group_shuffle_")) return shuffle(operand, call.getArgOperand(1));
    if (name == "__runnel_image_format" || name == "__runnel_load_invariant") return descriptor_word(operand);
    return nullptr;
  }

  Value *ask(Query query, unsigned dimension, Type *type) {
    return builder_.CreateZExtOrTrunc((frame_.*query)(dimension), type);
  }

  Value *by_dimension(Value *asked, Query query, uint64_t beyond) {
    Value *result = builder_.getInt64(beyond);
    if (const auto *known = dyn_cast<ConstantInt>(asked))
      return known->getZExtValue() < 3 ? ask(query, known->getZExtValue(), result->getType()) : result;
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      Value *answer = ask(query, dimension, result->getType());
      result = builder_.CreateSelect(builder_.CreateICmpEQ(asked, builder_.getInt32(dimension)), answer, result);
    }
    return result;
  }

  Value *linear_id(Query id_in, Query size_of, Type *type) {
    Value *id = ConstantInt::get(type, 0);
    for (const unsigned dimension : {2, 1, 0}) {
      id = builder_.CreateNUWMul(id, ask(size_of, dimension, type));
      id = builder_.CreateNUWAdd(id, ask(id_in, dimension, type));
    }
    return builder_.CreateZExt(id, builder_.getInt64Ty());
  }

  Value *shuffle(Value *value, Value *lane) {
    const unsigned bits = value->getType()->getPrimitiveSizeInBits();
    Value *whole = builder_.CreateZExt(builder_.CreateBitCast(value, builder_.getIntNTy(bits)), builder_.getInt64Ty());
    Value *result = builder_.getInt64(0);
    for (unsigned shift = 0; shift < bits; shift += 32) {
      Value *word = builder_.CreateTrunc(builder_.CreateLShr(whole, shift), builder_.getInt32Ty());
      word = builder_.CreateZExt(target_.shuffle(builder_, word, lane), builder_.getInt64Ty());
      result = builder_.CreateOr(result, builder_.CreateShl(word, shift));
    }
    return builder_.CreateBitCast(builder_.CreateTrunc(result, builder_.getIntNTy(bits)), value->getType());
  }

  Value *descriptor_word(Value *address) {
    if (!subject_.image_count()) return builder_.getInt64(0);
    Value *offset =
        builder_.CreateSub(builder_.CreatePtrToInt(address, builder_.getInt64Ty()), builder_.getInt64(first_handle));
    return builder_.CreateAlignedLoad(builder_.getInt64Ty(), builder_.CreateInBoundsPtrAdd(item_.getArg(1), offset),
                                      Align(8));
  }

  Function &item_;
  const Subject &subject_;
  const Target &target_;
  IRBuilder<> builder_;
  Frame frame_;
};

std::optional<uint64_t> format_of(const Value *handle, const Subject &subject) {
  for (size_t index = 0, position = 0; index < subject.facts.constants.size(); ++index)
    if (subject.info.arguments[index].kind == compiler::ArgumentKind::Image &&
        handle == image_handle(handle->getType(), position++))
      return subject.facts.constants[index];
  return std::nullopt;
}

} // namespace

void link_gpu_primitives(Module &module) {
  for (Function &function : module) {
    StringRef name = function.getName();
    if (name.consume_front("__runnel_sub_group_combine_"))
      function.setName("__runnel_combine_by_shuffles_" + name.str());
  }
  if (Function *printf = module.getFunction("__runnel_printf")) buffer_printf(*printf);
  ir::link_builtins(module);
  if (Function *load = module.getFunction("__runnel_load_invariant")) load->deleteBody();
  if (GlobalVariable *slots = module.getNamedGlobal("__runnel_group_slots")) shrink_group_slots(*slots);
}

Constant *image_handle(Type *type, size_t position) {
  const uint64_t handle = first_handle + position * sizeof(ImageDescriptor);
  return ConstantExpr::getIntToPtr(ConstantInt::get(Type::getInt64Ty(type->getContext()), handle), type);
}

bool fold_image_formats(Function &item, const Subject &subject) {
  Function *primitive = item.getParent()->getFunction("__runnel_image_format");
  if (!primitive) return false;
  bool folded = false;
  for (User *user : make_early_inc_range(primitive->users())) {
    auto *call = cast<CallInst>(user);
    const std::optional<uint64_t> format = format_of(call->getArgOperand(0), subject);
    if (!format) continue;
    call->replaceAllUsesWith(ConstantInt::get(call->getType(), *format));
    call->eraseFromParent();
    folded = true;
  }
  return folded;
}

void lower_primitives(Function &item, const Subject &subject) {
  Lowering lowering(item, subject);
  for (Instruction &instruction : make_early_inc_range(instructions(item))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (callee && callee->isDeclaration() && !callee->isIntrinsic() && lowering.lower(*call)) call->eraseFromParent();
  }
}

} // namespace runnel::gpu
