#pragma once

#include <clang/AST/ASTConsumer.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>

namespace clang {
class CompilerInstance;
class IdentifierInfo;
class NamedDecl;
} // namespace clang

namespace runnel::compiler {

/// Clang declares a built-in only when a look-up finds nothing else, so one overload of a program's own would hide
/// them all. This puts them beside the program's, and adds the 64-bit atomic_* functions, which the extension calls
/// atom_*, and those of extension_builtins.h. They are in view only inside function bodies, so they never clash with
/// the program's declarations.
class BuiltinOverloads : public clang::ASTConsumer {
public:
  explicit BuiltinOverloads(clang::CompilerInstance &clang) : clang_(clang) {}

  /// Must come before the parser looks the name up.
  void reveal(clang::IdentifierInfo &name);

private:
  using Declarations = llvm::SmallVector<clang::FunctionDecl *, 0>;

  bool HandleTopLevelDecl(clang::DeclGroupRef) override;
  Declarations declare_builtins(clang::IdentifierInfo &name) const;
  const Declarations &builtins(clang::IdentifierInfo &name);

  clang::CompilerInstance &clang_;
  llvm::DenseMap<const clang::IdentifierInfo *, Declarations> builtins_;
  // Both for the function that is being parsed.
  llvm::SmallPtrSet<const clang::IdentifierInfo *, 16> seen_;
  llvm::SmallVector<clang::NamedDecl *> revealed_;
};

} // namespace runnel::compiler
