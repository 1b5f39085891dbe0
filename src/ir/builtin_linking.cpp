#include "ir/builtin_linking.h"

#include "builtins/library.h"
#include "support/error.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/IRMover.h>

namespace runnel::ir {
namespace {

/// By the bitcode that defines them, in an order that does not depend on addresses.
using WantedSymbols = llvm::MapVector<llvm::StringRef, std::vector<std::string>>;

WantedSymbols wanted_symbols(const llvm::Module &module) {
  WantedSymbols wanted;
  for (const llvm::GlobalObject &symbol : module.global_objects()) {
    if (!symbol.isDeclaration() || symbol.use_empty()) continue;
    const std::string_view bitcode = builtins::module_defining(symbol.getName());
    if (!bitcode.empty()) wanted[bitcode].push_back(symbol.getName().str());
  }
  return wanted;
}

void check(llvm::Error error) {
  if (error) internal_error("linking built-ins: " + llvm::toString(std::move(error)));
}

void link_symbols(llvm::IRMover &mover, llvm::StringRef bitcode, const std::vector<std::string> &names,
                  llvm::StringSet<> &linked) {
  const llvm::Module &module = mover.getModule();
  auto source = llvm::getLazyBitcodeModule({bitcode, "builtins"}, module.getContext());
  check(source.takeError());
  (*source)->setTargetTriple(module.getTargetTriple());
  (*source)->setDataLayout(module.getDataLayout());

  std::vector<llvm::GlobalValue *> roots;
  for (const std::string &name : names)
    if (linked.insert(name).second) roots.push_back((*source)->getNamedValue(name));
  const auto take_neighbour = [&](llvm::GlobalValue &symbol, const llvm::IRMover::ValueAdder &add) {
    if (!symbol.isDeclaration() && linked.insert(symbol.getName()).second) add(symbol);
  };
  check(mover.move(std::move(*source), roots, take_neighbour, /*IsPerformingImport=*/false));
}

} // namespace

bool is_builtin(std::string_view mangled_name) { return !builtins::module_defining(mangled_name).empty(); }

llvm::Type *builtin_result_type(std::string_view mangled_name, llvm::LLVMContext &context) {
  const std::string_view bitcode = builtins::module_defining(mangled_name);
  if (bitcode.empty()) return nullptr;
  auto source = llvm::getLazyBitcodeModule({bitcode, "builtins"}, context);
  check(source.takeError());
  return (*source)->getFunction(mangled_name)->getReturnType();
}

void link_builtins(llvm::Module &module) {
  WantedSymbols wanted = wanted_symbols(module);
  if (wanted.empty()) return;
  llvm::IRMover mover(module);
  llvm::StringSet<> linked;
  for (; !wanted.empty(); wanted = wanted_symbols(module)) {
    const size_t linked_before = linked.size();
    for (const auto &[bitcode, names] : wanted) link_symbols(mover, bitcode, names, linked);
    if (linked.size() == linked_before) internal_error("cannot link the built-in " + wanted.front().second.front());
  }
  for (const llvm::StringRef name : linked.keys())
    if (llvm::GlobalValue *symbol = module.getNamedValue(name)) symbol->setLinkage(llvm::GlobalValue::InternalLinkage);
}

} // namespace runnel::ir
