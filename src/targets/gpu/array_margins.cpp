#include "targets/gpu/array_margins.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::gpu {

void add_array_margins(Module &module) {
  constexpr uint64_t fewest_bytes = 32, most_bytes = 256;
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *array = dyn_cast<AllocaInst>(&instruction);
      if (!array || !isa<ArrayType, StructType, VectorType>(array->getAllocatedType())) continue;
      const auto *list = dyn_cast<ArrayType>(array->getAllocatedType());
      const uint64_t element =
          list ? module.getDataLayout().getTypeAllocSize(list->getElementType()).getFixedValue() : 0;
      IRBuilder<> builder(array);
      const uint64_t margin = alignTo(std::clamp(element, fewest_bytes, most_bytes), array->getAlign());
      AllocaInst *padded = builder.CreateAlloca(
          ArrayType::get(builder.getInt8Ty(),
                         margin + array->getAllocationSize(module.getDataLayout())->getFixedValue()),
          array->getAddressSpace());
      padded->setAlignment(array->getAlign());
      for (User *user : make_early_inc_range(array->users()))
        if (cast<Instruction>(user)->isLifetimeStartOrEnd()) user->replaceUsesOfWith(array, padded);
      array->replaceAllUsesWith(builder.CreatePtrAdd(padded, builder.getInt32(margin)));
      array->eraseFromParent();
    }
}

} // namespace runnel::gpu
