#include "targets/gpu/vector_indices.h"

#include "ir/select_tree.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::gpu {

void choose_elements_in_registers(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *read = dyn_cast<ExtractElementInst>(&instruction);
    if (!read || isa<Constant>(read->getIndexOperand())) continue;
    IRBuilder<> builder(read);
    SmallVector<Value *, 16> elements;
    for (const uint64_t index : seq(cast<FixedVectorType>(read->getVectorOperandType())->getNumElements()))
      elements.push_back(builder.CreateExtractElement(read->getVectorOperand(), index));
    read->replaceAllUsesWith(
        ir::select_among(builder, elements, builder.CreateZExtOrTrunc(read->getIndexOperand(), builder.getInt32Ty())));
    read->eraseFromParent();
  }
}

} // namespace runnel::gpu
