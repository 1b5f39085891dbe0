#include "targets/cpu/x86/ternary_logic.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

using Inputs = SmallSetVector<Value *, 4>;

/// The inputs of an expression, and how many operations lie above them.
struct Cut {
  Inputs inputs;
  unsigned operations = 0;
};

bool is_all_ones(const Value *value) { return isa<Constant>(value) && cast<Constant>(value)->isAllOnesValue(); }

/// Every way to compute a value from at most three others of its block.
SmallVector<Cut> cuts_of(Value *value, const BasicBlock *block, unsigned depth) {
  SmallVector<Cut> cuts(1);
  if (!is_all_ones(value)) cuts[0].inputs.insert(value);
  const auto *operation = dyn_cast<BinaryOperator>(value);
  if (depth == 0 || !operation || !operation->isBitwiseLogicOp() || operation->getParent() != block) return cuts;
  const SmallVector<Cut> rights = cuts_of(operation->getOperand(1), block, depth - 1);
  for (const Cut &left : cuts_of(operation->getOperand(0), block, depth - 1))
    for (Cut both : rights) {
      both.inputs.insert_range(left.inputs);
      both.operations += left.operations + 1;
      if (both.inputs.size() <= 3) cuts.push_back(both);
    }
  return cuts;
}

uint8_t truth_table(const Value *value, const Inputs &inputs) {
  constexpr uint8_t columns[] = {0xf0, 0xcc, 0xaa};
  if (const auto *input = find(inputs, value); input != inputs.end()) return columns[input - inputs.begin()];
  if (is_all_ones(value)) return 0xff;
  const auto &operation = *cast<BinaryOperator>(value);
  const uint8_t a = truth_table(operation.getOperand(0), inputs), b = truth_table(operation.getOperand(1), inputs);
  return operation.getOpcode() == Instruction::And ? a & b : operation.getOpcode() == Instruction::Or ? a | b : a ^ b;
}

void replace(Instruction &root, const Inputs &inputs) {
  IRBuilder<> builder(&root);
  Type *words = FixedVectorType::get(builder.getInt32Ty(), 16);
  SmallVector<Value *> operands;
  for (unsigned index = 0; index < 3; ++index)
    operands.push_back(builder.CreateBitCast(inputs[std::min<size_t>(index, inputs.size() - 1)], words));
  operands.push_back(builder.getInt32(truth_table(&root, inputs)));
  Value *result = builder.CreateIntrinsic(words, Intrinsic::x86_avx512_pternlog_d_512, operands);
  root.replaceAllUsesWith(builder.CreateBitCast(result, root.getType()));
  RecursivelyDeleteTriviallyDeadInstructions(&root);
}

} // namespace

void form_ternary_logic(Function &function) {
  SmallVector<WeakVH> roots;
  for (BasicBlock &block : function)
    for (Instruction &instruction : reverse(block))
      if (instruction.isBitwiseLogicOp() && instruction.getType()->isVectorTy() &&
          instruction.getType()->getPrimitiveSizeInBits() == 512 && instruction.getType()->getScalarSizeInBits() >= 8)
        roots.emplace_back(&instruction);
  for (Value *value : roots) {
    auto *root = cast_or_null<Instruction>(value);
    if (!root) continue;
    const SmallVector<Cut> cuts = cuts_of(root, root->getParent(), 3);
    const Cut &best = *max_element(cuts, [](const Cut &a, const Cut &b) { return a.operations < b.operations; });
    if (best.operations >= 3 && !best.inputs.empty()) replace(*root, best.inputs);
  }
}

} // namespace runnel::cpu
