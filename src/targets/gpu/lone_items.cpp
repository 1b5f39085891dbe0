#include "targets/gpu/lone_items.h"

#include "ir/local_variables.h"
#include "ir/spir.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

constexpr const char *privatised_attribute = "runnel-privatised";

/// The hardware has no atomics on private memory.
bool may_need_local_memory(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallInst>(&instruction)) return call->isInlineAsm();
  if (!instruction.isAtomic() || isa<FenceInst>(instruction)) return false;
  return instruction.getOperand(isa<StoreInst>(instruction))->getType()->getPointerAddressSpace() != spir::Global;
}

} // namespace

bool mark_locals_for_privatising(Module &module) {
  const auto is_local = [](const GlobalVariable &variable) { return variable.getAddressSpace() == spir::Local; };
  if (none_of(module.globals(), is_local)) return true;
  if (!ir::may_privatise_locals(module) ||
      any_of(module, [](const Function &function) { return any_of(instructions(function), may_need_local_memory); }))
    return false;
  for (GlobalVariable &variable : make_filter_range(module.globals(), is_local))
    variable.addAttribute(privatised_attribute);
  return true;
}

void privatise_marked_locals(Function &item) {
  for (GlobalVariable &variable : make_early_inc_range(item.getParent()->globals())) {
    if (!variable.hasAttribute(privatised_attribute)) continue;
    convertUsersOfConstantsToInstructions(&variable, &item);
    variable.replaceUsesWithIf(ir::privatise(variable, item), [&](const Use &use) {
      return isa<Instruction>(use.getUser()) && cast<Instruction>(use.getUser())->getFunction() == &item;
    });
  }
}

} // namespace runnel::gpu
