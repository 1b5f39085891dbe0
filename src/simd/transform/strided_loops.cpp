#include "simd/transform/strided_loops.h"

#include "simd/item_function.h"
#include "simd/memory_class.h"
#include "simd/transform/rematerialise.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Whether `value` is computed from `source` without a load or a phi.
bool follows(const Value *value, const Value *source, unsigned depth = 0) {
  if (value == source) return true;
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction && depth < 8 && !isa<PHINode, LoadInst>(instruction) &&
         any_of(instruction->operands(), [&](const Value *operand) { return follows(operand, source, depth + 1); });
}

/// Whether a step may be longer than the widest tile, so that the loop leaves gaps for other tiles.
bool leaps(const Instruction &step) {
  const auto *amount = dyn_cast<ConstantInt>(step.getOperand(step.getNumOperands() - 1));
  return !amount || amount->getValue().abs().ugt(isa<GetElementPtrInst>(step) ? 1024 : 256);
}

bool is_strided_loop(const Loop &loop, const ShapeAnalysis &group) {
  const auto in_loop = [&](auto test) {
    return any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, test); });
  };
  // An inner loop is work enough to hide the latency of memory.
  if (!loop.isInnermost() || in_loop([](const Instruction &call) { return primitive_of(call) == Primitive::Barrier; }))
    return false;
  return any_of(loop.getHeader()->phis(), [&](PHINode &counter) {
    const Instruction *step = group.is_uniform(&counter) ? nullptr : uniform_step(counter, loop, group);
    const auto bounds = [&](const Instruction &instruction) {
      const auto *branch = dyn_cast<BranchInst>(&instruction);
      return branch && loop.isLoopExiting(branch->getParent()) && follows(branch->getCondition(), &counter);
    };
    const auto walks = [&](const Instruction &access) {
      const Value *address = getLoadStorePointerOperand(&access);
      return address && getLoadStoreAddressSpace(&access) == global_address_space && follows(address, &counter);
    };
    return step && leaps(*step) && in_loop(bounds) && in_loop(walks);
  });
}

} // namespace

bool step_strided_loops_together(const ShapeAnalysis &group) {
  bool has_any = false;
  for (const Loop *loop : group.order().loops()) {
    if (!is_strided_loop(*loop, group)) continue;
    IRBuilder<> builder(loop->getLoopLatch()->getTerminator());
    builder.CreateCall(declare_barrier(*loop->getHeader()->getModule()), builder.getInt32(0));
    has_any = true;
  }
  return has_any;
}

} // namespace runnel::simd
