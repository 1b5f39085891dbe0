#include "targets/cpu/x86/wide_masks.h"

#include "targets/cpu/host_target.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

bool is_mask(const Value &value) {
  const auto *type = dyn_cast<FixedVectorType>(value.getType());
  return type && type->getElementType()->isIntegerTy(1) &&
         type->getNumElements() * 4 <= HostTarget::get().simd.vector_bytes;
}

} // namespace

void widen_masks_between_blocks(Function &function) {
  SmallVector<Instruction *> masks;
  for (Instruction &instruction : instructions(function))
    if (is_mask(instruction)) masks.push_back(&instruction);

  IRBuilder<> builder(function.getContext());
  DenseMap<Value *, Value *> wide_forms;
  const auto wide_form = [&](Value *mask) {
    Value *&wide = wide_forms[mask];
    Type *type = mask->getType()->getWithNewBitWidth(32);
    if (wide) return wide;
    if (auto *phi = dyn_cast<PHINode>(mask))
      return wide = PHINode::Create(type, phi->getNumOperands(), "", phi->getIterator());
    if (auto *source = dyn_cast<Instruction>(mask)) builder.SetInsertPoint(source->getNextNode());
    if (isa<Argument>(mask)) builder.SetInsertPointPastAllocas(&function);
    return wide = builder.CreateSExt(mask, type);
  };
  for (Instruction *mask : masks) {
    if (auto *phi = dyn_cast<PHINode>(mask))
      for (const Use &incoming : phi->incoming_values())
        cast<PHINode>(wide_form(phi))->addIncoming(wide_form(incoming), phi->getIncomingBlock(incoming));
    for (Use &use : make_early_inc_range(mask->uses())) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<PHINode>(user) || (user->getParent() == mask->getParent() && !isa<PHINode>(mask))) continue;
      Value *wide = wide_form(mask);
      builder.SetInsertPoint(user);
      use.set(builder.CreateIsNeg(wide));
    }
  }
  for (Instruction *mask : masks)
    if (isa<PHINode>(mask)) {
      mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
      mask->eraseFromParent();
    }
}

} // namespace runnel::cpu
