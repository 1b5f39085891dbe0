#include "compiler/front_end/builtin_overloads.h"

#include "compiler/front_end/extension_builtins.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace runnel::compiler {
namespace {

constexpr llvm::StringLiteral atomic_prefix = "atomic_";

clang::FunctionDecl *declare(clang::ASTContext &context, clang::IdentifierInfo &name, clang::QualType type) {
  auto *function = clang::FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {}, &name, type, nullptr,
                                               clang::SC_Extern);
  llvm::SmallVector<clang::ParmVarDecl *> parameters;
  for (const clang::QualType each : type->castAs<clang::FunctionProtoType>()->param_types()) {
    auto *parameter =
        clang::ParmVarDecl::Create(context, function, {}, {}, nullptr, each, nullptr, clang::SC_None, nullptr);
    parameter->setScopeInfo(0, parameters.size());
    parameters.push_back(parameter);
  }
  function->setImplicit();
  function->setParams(parameters);
  function->addAttr(clang::OverloadableAttr::CreateImplicit(context));
  return function;
}

} // namespace

BuiltinOverloads::Declarations BuiltinOverloads::declare_builtins(clang::IdentifierInfo &name) const {
  clang::LookupResult found(clang_.getSema(), &name, {}, clang::Sema::LookupOrdinaryName);
  found.suppressDiagnostics();
  // Clang's own built-ins have no overloads, but it also numbers the names of the C library.
  const unsigned id = name.getBuiltinID();
  if (id == 0 || clang_.getASTContext().BuiltinInfo.isPredefinedLibFunction(id)) clang_.getSema().LookupBuiltin(found);
  Declarations functions;
  for (clang::NamedDecl *declaration : found) functions.push_back(llvm::cast<clang::FunctionDecl>(declaration));
  return functions;
}

const BuiltinOverloads::Declarations &BuiltinOverloads::builtins(clang::IdentifierInfo &name) {
  const auto [entry, is_new] = builtins_.try_emplace(&name);
  if (!is_new) return entry->second;
  entry->second = declare_builtins(name);
  if (llvm::StringRef operation = name.getName(); operation.consume_front(atomic_prefix))
    for (const clang::FunctionDecl *function :
         declare_builtins(*clang_.getPreprocessor().getIdentifierInfo(("atom_" + operation).str())))
      if (clang_.getASTContext().getTypeSize(function->getReturnType()) == 64)
        entry->second.push_back(declare(clang_.getASTContext(), name, function->getType()));
  if (entry->second.empty() && clang_.getPreprocessor().isMacroDefined("cl_intel_subgroups"))
    for (const clang::QualType type : extension_overloads(clang_.getASTContext(), name.getName()))
      entry->second.push_back(declare(clang_.getASTContext(), name, type));
  return entry->second;
}

void BuiltinOverloads::reveal(clang::IdentifierInfo &name) {
  const bool is_atomic = name.getName().starts_with(atomic_prefix);
  const bool is_added = is_atomic || may_be_extension_builtin(name.getName());
  if ((!name.getFETokenInfo() && !is_added) || !clang_.hasSema()) return;
  clang::Sema &sema = clang_.getSema();
  if (!sema.getCurFunctionDecl() || !seen_.insert(&name).second) return;

  llvm::SmallVector<const clang::FunctionDecl *> own;
  for (const clang::NamedDecl *declaration : sema.IdResolver.decls(&name)) {
    if (!declaration->getLexicalDeclContext()->isTranslationUnit() || llvm::isa<clang::TagDecl>(declaration)) continue;
    const auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (!function) return;
    own.push_back(function);
  }
  if (own.empty() && !is_added) return;

  const Declarations &candidates = builtins(name);
  const auto has_twin_in = [&](const auto &functions, const clang::FunctionDecl *function) {
    return llvm::any_of(functions, [&](const clang::FunctionDecl *other) {
      return other->getNumParams() == function->getNumParams() &&
             sema.FunctionNonObjectParamTypesAreEqual(other, function);
    });
  };
  // A plain `int min(int, int)` is no overload but a replacement, whose calls mean C's conversions.
  const auto replaces_all = [&](const clang::FunctionDecl *function) {
    return !function->getType()->isFunctionProtoType() ||
           (!function->hasAttr<clang::OverloadableAttr>() && !is_atomic && has_twin_in(candidates, function));
  };
  if (llvm::any_of(own, replaces_all)) return;
  for (clang::FunctionDecl *builtin : candidates)
    if (!has_twin_in(own, builtin) && sema.IdResolver.tryAddTopLevelDecl(builtin, &name)) revealed_.push_back(builtin);
}

bool BuiltinOverloads::HandleTopLevelDecl(clang::DeclGroupRef) {
  for (clang::NamedDecl *builtin : revealed_) clang_.getSema().IdResolver.RemoveDecl(builtin);
  revealed_.clear();
  seen_.clear();
  return true;
}

} // namespace runnel::compiler
