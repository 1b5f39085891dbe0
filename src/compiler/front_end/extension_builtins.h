#pragma once

#include <clang/AST/Type.h>

namespace runnel::compiler {

/// Whether the name may be one of cl_intel_subgroups, which Clang does not
/// declare. A header would slow every build.
bool may_be_extension_builtin(llvm::StringRef name);
/// The types of its overloads.
llvm::SmallVector<clang::QualType> extension_overloads(clang::ASTContext &context, llvm::StringRef name);

} // namespace runnel::compiler
