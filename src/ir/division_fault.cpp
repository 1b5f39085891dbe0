#include "ir/division_fault.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::ir {

void shield_vector_divisions(Function &function) {
  for (Instruction &division : instructions(function)) {
    if (!division.isIntDivRem() || !division.getType()->isVectorTy()) continue;
    Value *frozen = IRBuilder<>(division.getNextNode()).CreateFreeze(&division);
    division.replaceUsesWithIf(frozen, [&](const Use &use) { return use.getUser() != frozen; });
  }
}

} // namespace runnel::ir
