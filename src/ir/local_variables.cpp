#include "ir/local_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::ir {

bool may_privatise_locals(const Module &module) {
  return none_of(std::array{"__runnel_is_local", "__runnel_is_private"}, [&](const char *name) {
    const Function *test = module.getFunction(name);
    return test && !test->use_empty();
  });
}

Value *privatise(const GlobalVariable &variable, Function &item) {
  IRBuilder<> builder(&item.getEntryBlock(), item.getEntryBlock().begin());
  AllocaInst *own = builder.CreateAlloca(variable.getValueType());
  own->setAlignment(std::max(own->getAlign(), variable.getAlign().valueOrOne()));
  builder.CreateMemSet(own, builder.getInt8(0), *own->getAllocationSize(item.getDataLayout()), own->getAlign());
  return builder.CreateAddrSpaceCast(own, variable.getType());
}

} // namespace runnel::ir
