#pragma once

#include "compiler/compiler.h"
#include "compiler/options.h"
#include "protocol/included_files.h"

#include <functional>

namespace clang {
class CompilerInstance;
class FrontendAction;
} // namespace clang

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace runnel::compiler {

/// What messages call the program's own source.
inline constexpr std::string_view source_name = "program.cl";

struct Translation {
  std::string_view source;
  std::span<const Header> headers;
  const Options &options;
  const Dialect &dialect;
  std::string source_path; ///< Where a debugger can read the source, or empty.
  /// Is shown the syntax tree of a source that has no error.
  std::function<void(clang::CompilerInstance &)> inspect;
};

/// What a translation found out besides the module.
struct TranslationNotes {
  std::string log;
  IncludedFiles files;
  bool reads_clock = false; ///< Through __DATE__ or its kin.
};

/// OpenCL C to unoptimised IR for spir64, or null after an error. Needs a large stack.
std::unique_ptr<llvm::Module> translate(const Translation &translation, llvm::LLVMContext &context,
                                        TranslationNotes &notes);
/// The same with another action, such as only the preprocessor. Is false after an error.
bool run_action(const Translation &translation, clang::FrontendAction &action, TranslationNotes &notes);

} // namespace runnel::compiler
