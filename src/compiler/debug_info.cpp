#include "compiler/debug_info.h"

#include "compiler/spir.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace runnel::compiler {
namespace {

llvm::DIExpression *without_address_space(llvm::DIExpression *location) {
  unsigned address_space = 0;
  const llvm::DIExpression *rest = llvm::DIExpression::extractAddressClass(location, address_space);
  return llvm::DIExpression::get(location->getContext(), rest ? rest->getElements() : llvm::ArrayRef<uint64_t>());
}

void adapt(llvm::Function &function) {
  llvm::DISubprogram *description = function.getSubprogram();
  if (description && function.getName().starts_with(spir::kernel_body_prefix)) {
    constexpr unsigned name_operand = 2;
    description->replaceOperandWith(
        name_operand, llvm::MDString::get(function.getContext(), spir::source_spelling(function.getName())));
    description->replaceLinkageName(nullptr);
  }
  for (llvm::Instruction &instruction : llvm::instructions(function))
    for (llvm::DbgVariableRecord &record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
      record.setExpression(without_address_space(record.getExpression()));
}

} // namespace

void adapt_debug_info(llvm::Module &module) {
  for (llvm::Function &function : module) adapt(function);
  for (const llvm::GlobalVariable &variable : module.globals()) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression *> descriptions;
    variable.getDebugInfo(descriptions);
    constexpr unsigned expression_operand = 1;
    for (llvm::DIGlobalVariableExpression *description : descriptions)
      description->replaceOperandWith(expression_operand, without_address_space(description->getExpression()));
  }
}

} // namespace runnel::compiler
