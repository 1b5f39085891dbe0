#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/Twine.h>

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace runnel::builtins {

struct Piece {
  std::vector<std::string> symbols;
  std::string bitcode;
};

[[noreturn]] void stop(const llvm::Twine &reason);

/// Parses Clang's output for one source file, and optimises it lightly. All definitions come out external, the
/// static ones with `name` in theirs.
std::unique_ptr<llvm::Module> prepare(llvm::StringRef name, llvm::StringRef text, llvm::LLVMContext &context);

/// Cuts a module into small ones, each of which declares what it needs of the others.
std::vector<Piece> split(const llvm::Module &module);

} // namespace runnel::builtins
