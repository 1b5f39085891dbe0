#include "targets/cpu/work_item_functions.h"

#include "ir/spir.h"
#include "targets/cpu/item_signature.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

using Signature = ItemSignature;

/// `i64 (i32)`: one of the item function's Scalars. Its name makes it a work-item function.
constexpr const char *scalar_query = "get_.scalar";

Value *is_in_space(IRBuilder<> &builder, Value *pointer, unsigned space) {
  const auto scalar = [&](Signature::Scalar which) {
    Module &module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(module.getOrInsertFunction(scalar_query, builder.getInt64Ty(), builder.getInt32Ty()),
                              builder.getInt32(which));
  };
  const unsigned origin = getUnderlyingObject(pointer)->getType()->getPointerAddressSpace();
  if (origin != spir::Generic) return builder.getInt1(origin == space);
  Value *address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  Value *offset = builder.CreateSub(address, scalar(Signature::Arena));
  Value *is_local = builder.CreateICmpULT(offset, scalar(Signature::PrivateOffset));
  if (space == spir::Local) return is_local;
  // Small private objects may be in the kernel's stack frame, which is far smaller than this.
  Value *on_stack =
      builder.CreateICmpULT(builder.CreateSub(scalar(Signature::Frame), address), builder.getInt64(1 << 19));
  Value *in_arena = builder.CreateICmpULT(offset, scalar(Signature::ArenaSize));
  return builder.CreateOr(builder.CreateXor(in_arena, is_local), on_stack);
}

class Lowering {
public:
  Lowering(Function &item, const LaunchFacts &facts) : item_(item), facts_(facts), builder_(item.getContext()) {}

  Value *value_of(CallInst &call) {
    builder_.SetInsertPoint(&call);
    const StringRef name = spir::source_spelling(call.getCalledOperand()->getName());
    if (name == "get_global_id") return by_dimension(call, 0, &Lowering::global_id);
    if (name == "get_local_id") return by_dimension(call, 0, &Lowering::seen_local_id);
    if (name == "get_group_id") return by_dimension(call, 0, &Lowering::seen_group_id);
    if (name == "get_global_offset") return by_dimension(call, 0, &Lowering::global_offset);
    if (name == "get_global_size") return by_dimension(call, 1, &Lowering::global_size);
    if (name == "get_local_size") return by_dimension(call, 1, &Lowering::seen_local_size);
    if (name == "get_enqueued_local_size") return by_dimension(call, 1, &Lowering::seen_enqueued_size);
    if (name == "get_num_groups") return by_dimension(call, 1, &Lowering::seen_group_count);
    if (name == "get_work_dim") return scalar(Signature::WorkDim);
    if (name == "get_global_linear_id") return linear_id(&Lowering::position, &Lowering::global_size);
    if (name == "get_local_linear_id") return seen_local_linear_id();
    if (name == scalar_query)
      return scalar(static_cast<Signature::Scalar>(cast<ConstantInt>(call.getArgOperand(0))->getZExtValue()));
    if (name == "__runnel_image_format") return image_format(call);
    return nullptr;
  }

private:
  Value *scalar(Signature::Scalar which) { return Signature::at(item_, Signature::index(which)); }
  Value *to_size(Value *value) { return builder_.CreateZExt(value, builder_.getInt64Ty()); }

  /// `known` is its value, or 0.
  Value *extent(Signature::Extent which, unsigned dimension, uint64_t known = 0) {
    Value *parameter = Signature::at(item_, Signature::index(which, dimension));
    return known ? ConstantInt::get(parameter->getType(), known) : parameter;
  }

  uint64_t known_group_count(unsigned dimension) const {
    const uint64_t local = facts_.local_size[dimension], global = facts_.global_size[dimension];
    return global == 1 ? 1 : local ? divideCeil(global, local) : 0;
  }

  Value *local_id(unsigned dimension) {
    if (facts_.local_size[dimension] == 1) return builder_.getInt32(0);
    return param(item_, simd::id_param(Signature::own_dimension(facts_, dimension)));
  }
  Value *local_size(unsigned dimension) {
    if (const uint64_t known = facts_.local_size[dimension]) return builder_.getInt32(known);
    return param(item_, simd::size_param(Signature::own_dimension(facts_, dimension)));
  }
  Value *enqueued_size(unsigned dimension) {
    return extent(Signature::EnqueuedSize, dimension, facts_.local_size[dimension]);
  }
  Value *global_size(unsigned dimension) {
    return extent(Signature::GlobalSize, dimension, facts_.global_size[dimension]);
  }
  Value *group_count(unsigned dimension) {
    return extent(Signature::GroupCount, dimension, known_group_count(dimension));
  }
  Value *group_id(unsigned dimension) {
    return known_group_count(dimension) == 1 ? builder_.getInt32(0) : extent(Signature::GroupId, dimension);
  }
  Value *global_offset(unsigned dimension) {
    return facts_.no_global_offset ? builder_.getInt32(0) : extent(Signature::GlobalOffset, dimension);
  }

  Value *global_id(unsigned dimension) {
    if (facts_.no_global_offset && known_group_count(dimension) == 1) return local_id(dimension);
    Value *first =
        builder_.CreateShl(extent(Signature::FirstId, dimension), Signature::first_id_alignment(facts_, dimension));
    Value *id =
        builder_.CreateAdd(first, builder_.CreateZExt(local_id(dimension), first->getType()), "", true, facts_.small);
    // Where the groups' size is unknown, the ranges of the two terms allow for much more.
    if (facts_.no_global_offset && facts_.global_size[dimension] && !facts_.local_size[dimension])
      builder_.CreateAssumption(builder_.CreateICmpULT(id, global_size(dimension)));
    return id;
  }

  // What the kernel sees, which differs from the groups that run where those are merged.
  bool is_merged(unsigned d) const { return facts_.merged_size[d] && facts_.merged_size[d] != facts_.local_size[d]; }
  Value *by_merged_size(Instruction::BinaryOps operation, Value *value, unsigned dimension) {
    return builder_.CreateBinOp(operation, value, ConstantInt::get(value->getType(), facts_.merged_size[dimension]));
  }
  Value *position(unsigned dimension) {
    Value *id = global_id(dimension);
    return builder_.CreateNUWSub(id, builder_.CreateZExt(global_offset(dimension), id->getType()));
  }
  Value *seen_local_id(unsigned d) {
    return is_merged(d) ? by_merged_size(Instruction::URem, position(d), d) : local_id(d);
  }
  Value *seen_group_id(unsigned d) {
    return is_merged(d) ? by_merged_size(Instruction::UDiv, position(d), d) : group_id(d);
  }
  Value *seen_group_count(unsigned d) {
    return is_merged(d) ? by_merged_size(Instruction::UDiv, global_size(d), d) : group_count(d);
  }
  Value *seen_local_size(unsigned d) { return is_merged(d) ? builder_.getInt32(facts_.merged_size[d]) : local_size(d); }
  Value *seen_enqueued_size(unsigned d) { return is_merged(d) ? seen_local_size(d) : enqueued_size(d); }

  Value *seen_local_linear_id() {
    return facts_.merged_size[0] ? linear_id(&Lowering::seen_local_id, &Lowering::seen_local_size)
                                 : to_size(param(item_, simd::Param::Linear));
  }

  using Query = Value *(Lowering::*)(unsigned);
  Value *linear_id(Query id_in, Query size_of) {
    Value *id = builder_.getInt64(0);
    for (const unsigned dimension : {2, 1, 0}) {
      id = builder_.CreateMul(id, to_size((this->*size_of)(dimension)));
      id = builder_.CreateAdd(id, to_size((this->*id_in)(dimension)));
    }
    return id;
  }

  Value *by_dimension(CallInst &call, uint64_t beyond, Query query) {
    Value *asked = call.getArgOperand(0), *result = builder_.getInt64(beyond);
    if (const auto *known = dyn_cast<ConstantInt>(asked))
      return known->getZExtValue() < 3 ? to_size((this->*query)(known->getZExtValue())) : result;
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      Value *answer = to_size((this->*query)(dimension));
      result = builder_.CreateSelect(builder_.CreateICmpEQ(asked, builder_.getInt32(dimension)), answer, result);
    }
    return result;
  }

  Value *image_format(CallInst &call) {
    LoadInst *format = builder_.CreateLoad(call.getType(), call.getArgOperand(0));
    format->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(call.getContext(), {}));
    return format;
  }

  Function &item_;
  const LaunchFacts &facts_;
  IRBuilder<> builder_;
};

} // namespace

void expand_address_space_tests(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    const StringRef name = isa<CallInst>(instruction) ? cast<CallInst>(instruction).getCalledOperand()->getName() : "";
    if (name != "__runnel_is_local" && name != "__runnel_is_private") continue;
    IRBuilder<> builder(&instruction);
    instruction.replaceAllUsesWith(
        is_in_space(builder, instruction.getOperand(0), name.ends_with("local") ? spir::Local : spir::Private));
    instruction.eraseFromParent();
  }
}

void lower_work_item_functions(Function &item, const LaunchFacts &facts) {
  expand_address_space_tests(item);
  Lowering lowering(item, facts);
  for (Instruction &instruction : make_early_inc_range(instructions(item))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || callee->isIntrinsic() || !callee->isDeclaration()) continue;
    if (Value *value = lowering.value_of(*call)) {
      call->replaceAllUsesWith(value);
      call->eraseFromParent();
    }
  }
}

} // namespace runnel::cpu
