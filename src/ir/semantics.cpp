#include "ir/semantics.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::ir {
namespace {

Value *settle_multiply_add(IntrinsicInst &call, const Arithmetic &device) {
  IRBuilder<> builder(&call);
  builder.setFastMathFlags(call.getFastMathFlags());
  Value *a = call.getArgOperand(0), *b = call.getArgOperand(1), *c = call.getArgOperand(2);
  if (call.getType()->getScalarType()->isHalfTy() && !device.has_half_fma) {
    // A product of halves is exact as a float.
    const auto widen = [&](Value *half) {
      return builder.CreateFPExt(half, half->getType()->getWithNewType(builder.getFloatTy()));
    };
    a = widen(a);
    b = widen(b);
    c = widen(c);
  }
  Value *sum = device.has_fma ? builder.CreateFMA(a, b, c) : builder.CreateFAdd(builder.CreateFMul(a, b), c);
  return builder.CreateFPTrunc(sum, call.getType());
}

Value *settled_value(CallInst &call, const compiler::CodeOptions &options, const Arithmetic &device) {
  if (call.getIntrinsicID() == Intrinsic::fmuladd) return settle_multiply_add(cast<IntrinsicInst>(call), device);
  const StringRef name = call.getCalledOperand()->getName();
  if (name == "__runnel_has_fast_fma") return ConstantInt::get(call.getType(), device.has_fma);
  if (name == "__runnel_relaxed_math") return ConstantInt::get(call.getType(), options.relaxed_math);
  if (name == "__runnel_sub_group_size") return ConstantInt::get(call.getType(), device.sub_group_size);
  return nullptr;
}

} // namespace

void fix_semantics(Function &function, const compiler::CodeOptions &options, const Arithmetic &device) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (Value *value = call ? settled_value(*call, options, device) : nullptr) {
      call->replaceAllUsesWith(value);
      call->eraseFromParent();
    }
  }
}

void make_plain(Function &function) {
  function.setCallingConv(CallingConv::C);
  function.removeFnAttr("frame-pointer");
  if (function.isDeclaration()) return;
  // Inlining would turn these into scopes that claim a barrier leaves the memory alone.
  for (Argument &parameter : function.args()) parameter.removeAttr(Attribute::NoAlias);
  for (Instruction &instruction : instructions(function)) {
    instruction.setMetadata(LLVMContext::MD_tbaa, nullptr);
    instruction.setMetadata(LLVMContext::MD_tbaa_struct, nullptr);
    if (auto *call = dyn_cast<CallInst>(&instruction)) {
      call->setCallingConv(CallingConv::C);
      call->removeFnAttr(Attribute::Convergent); // The callee says so where it matters.
    }
  }
}

} // namespace runnel::ir
