#include "compiler/front_end/front_end.h"

#include "compiler/front_end/arguments.h"
#include "compiler/front_end/builtin_overloads.h"
#include "compiler/front_end/file_system.h"
#include "compiler/front_end/source_guard.h"
#include "compiler/front_end/warning.h"
#include "compiler/source_sites.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/Stack.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/Module.h>

namespace runnel::compiler {
namespace {

class PreprocessorWatch : public clang::PPCallbacks {
public:
  PreprocessorWatch(clang::CompilerInstance &clang, const Dialect &dialect, TranslationNotes &notes)
      : clang_(clang), dialect_(dialect), notes_(notes) {
    // Clang warns of each extension that needs no pragma or that it does not know. The dialect is the judge.
    for (const auto id : {clang::diag::warn_pragma_unknown_extension, clang::diag::warn_pragma_unsupported_extension})
      clang.getDiagnostics().setSeverity(id, clang::diag::Severity::Ignored, {});
  }

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &macro, clang::SourceRange,
                    const clang::MacroArgs *) override {
    if (!macro.getMacroInfo()->isBuiltinMacro()) return;
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    notes_.reads_clock |= text == "__DATE__" || text == "__TIME__" || text == "__TIMESTAMP__";
  }

  void PragmaOpenCLExtension(clang::SourceLocation location, const clang::IdentifierInfo *identifier,
                             clang::SourceLocation, unsigned state) override {
    constexpr unsigned enable = 1;
    llvm::StringRef name = identifier->getName();
    if (state != enable || name == "all" || name == "cl_amd_printf" || name == "cl_intel_printf") return;
    if (name == "cl_amd_fp64") name = "cl_khr_fp64";
    if (llvm::is_contained(dialect_.extensions, name)) {
      if (name != identifier->getName()) clang_.getSema().getOpenCLOptions().enable(name);
    } else if (!clang_.getSourceManager().isInSystemHeader(location)) {
      warn_at(clang_.getDiagnostics(), location,
              ("the device does not have the extension '" + identifier->getName() + "'").str());
    }
  }

private:
  clang::CompilerInstance &clang_;
  const Dialect &dialect_;
  TranslationNotes &notes_;
};

/// The first in source order that `wanted` accepts, looking into those that `worth_entering` does.
const clang::Stmt *find_statement(const clang::Stmt *root, auto wanted, auto worth_entering) {
  llvm::SmallVector<const clang::Stmt *, 32> pending{root};
  while (!pending.empty()) {
    const clang::Stmt *statement = pending.pop_back_val();
    if (statement && wanted(statement)) return statement;
    if (!statement || !worth_entering(statement)) continue;
    const size_t first_child = pending.size();
    pending.append(statement->child_begin(), statement->child_end());
    std::reverse(pending.begin() + first_child, pending.end());
  }
  return nullptr;
}

/// Where a function's body first names a declaration, or else the declaration's own place.
clang::SourceLocation first_mention(const clang::Decl *user, const clang::Decl *used) {
  const auto names_it = [&](const clang::Stmt *statement) {
    const auto *reference = llvm::dyn_cast<clang::DeclRefExpr>(statement);
    return reference && reference->getDecl()->getCanonicalDecl() == used->getCanonicalDecl();
  };
  const clang::Stmt *mention = find_statement(user ? user->getBody() : nullptr, names_it, [](auto *) { return true; });
  return mention ? mention->getBeginLoc() : used->getLocation();
}

SourceSite site_at(const clang::SourceManager &sources, clang::SourceLocation location) {
  location = sources.getFileLoc(location);
  const clang::PresumedLoc place = sources.getPresumedLoc(location);
  if (place.isInvalid()) return {};
  const auto [file, offset] = sources.getDecomposedLoc(location);
  return SourceSite::in(sources.getBufferData(file), offset, place.getFilename(), place.getLine());
}

/// Sees each function just before IR is generated for it.
class PrepareFunctions : public clang::ASTConsumer {
  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl *declaration : declarations) {
      clang::FunctionDecl *function = declaration->getAsFunction();
      if (!function) continue;
      // Clang emits no body for a C99 inline definition that is `noinline`, and here no other definition will come.
      if (function->isInlined()) function->dropAttr<clang::NoInlineAttr>();
      if (function->doesThisDeclarationHaveABody()) report_silent_error(*function);
    }
    return true;
  }

  /// Clang rejects a few things, such as `event_t e[2] = {0, 0}`, without a message, and then crashes on them.
  static void report_silent_error(const clang::FunctionDecl &function) {
    clang::DiagnosticsEngine &diagnostics = function.getASTContext().getDiagnostics();
    if (diagnostics.hasErrorOccurred()) return;
    const auto is_rejected = [](const clang::Stmt *statement) {
      const auto *expression = llvm::dyn_cast<clang::Expr>(statement);
      return expression && expression->containsErrors();
    };
    const auto is_no_expression = [](const clang::Stmt *statement) { return !llvm::isa<clang::Expr>(statement); };
    if (const clang::Stmt *rejected = find_statement(function.getBody(), is_rejected, is_no_expression))
      diagnostics.Report(rejected->getBeginLoc(),
                         diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                     "this initialiser or expression is not valid for its type"));
  }
};

/// Generates IR and, unlike Clang's own action, brings in no pass pipeline.
class EmitModule : public clang::ASTFrontendAction {
public:
  EmitModule(const Translation &translation, llvm::LLVMContext &context, TranslationNotes &notes)
      : dialect_(translation.dialect), inspect_(translation.inspect), context_(context), notes_(notes) {}

  std::unique_ptr<llvm::Module> module;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &clang, llvm::StringRef name) override {
    context_.setDiscardValueNames(clang.getCodeGenOpts().DiscardValueNames);
    auto overloads = std::make_unique<BuiltinOverloads>(clang);
    guard_source(clang.getPreprocessor(), dialect_.inline_assembly,
                 [&overloads = *overloads](clang::IdentifierInfo &name) { overloads.reveal(name); });
    clang.getPreprocessor().addPPCallbacks(std::make_unique<PreprocessorWatch>(clang, dialect_, notes_));
    std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(clang, name, context_);
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::move(overloads));
    consumers.push_back(std::make_unique<PrepareFunctions>());
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred() || !generator_->GetModule()) return;
    if (inspect_) inspect_(getCompilerInstance());
    record_source_sites(*generator_->GetModule(), [&](std::string_view user, std::string_view used) {
      const clang::Decl *declaration = generator_->GetDeclForMangledName(used);
      if (!declaration) return SourceSite{};
      return site_at(getCompilerInstance().getSourceManager(),
                     first_mention(generator_->GetDeclForMangledName(user), declaration));
    });
    module = generator_->ReleaseModule();
  }

  const Dialect &dialect_;
  const std::function<void(clang::CompilerInstance &)> &inspect_;
  llvm::LLVMContext &context_;
  TranslationNotes &notes_;
  clang::CodeGenerator *generator_ = nullptr;
};

/// Hosts join files into one source, so a byte order mark may start any line. Clang skips only the first.
std::unique_ptr<llvm::MemoryBuffer> source_buffer(llvm::StringRef source) {
  constexpr llvm::StringLiteral mark = "\xEF\xBB\xBF";
  source.consume_front(mark);
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(source.size(), source_name);
  if (!buffer) llvm::report_bad_alloc_error("source");
  llvm::copy(source, buffer->getBufferStart());
  for (size_t at = source.find(mark); at != llvm::StringRef::npos; at = source.find(mark, at + 1))
    if (at == 0 || source[at - 1] == '\n') std::fill_n(buffer->getBufferStart() + at, mark.size(), ' ');
  return buffer;
}

std::shared_ptr<clang::CompilerInvocation> make_invocation(const Translation &translation, llvm::raw_ostream &log) {
  const std::vector<std::string> arguments = clang_arguments(translation);
  std::vector<const char *> pointers;
  pointers.reserve(arguments.size());
  for (const std::string &argument : arguments) pointers.push_back(argument.c_str());

  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(log, options);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &printer, /*ShouldOwnClient=*/false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, diagnostics)) return nullptr;
  invocation->getPreprocessorOpts().addRemappedFile(source_name, source_buffer(translation.source).release());
  if (translation.dialect.inline_assembly) invocation->getPreprocessorOpts().addMacroDef("asm=__asm__");
  if (!translation.source_path.empty())
    invocation->getCodeGenOpts().DebugPrefixMap.emplace_back(source_name, translation.source_path);
  return invocation;
}

/// When Clang finds itself just under 8 MiB below the bottom that it noted, it moves to a new thread whose stack is
/// far smaller than ours. Starting beyond that distance keeps it here.
[[gnu::noinline, gnu::no_sanitize("address")]] void execute_far_down(clang::CompilerInstance &clang,
                                                                     clang::FrontendAction &action) {
  [[maybe_unused]] void *volatile skipped = __builtin_alloca(clang::DesiredStackSize);
  clang.ExecuteAction(action);
}

} // namespace

bool run_action(const Translation &translation, clang::FrontendAction &action, TranslationNotes &notes) {
  llvm::raw_string_ostream log(notes.log);
  std::shared_ptr<clang::CompilerInvocation> invocation = make_invocation(translation, log);
  if (!invocation) return false;

  clang::CompilerInstance clang(std::move(invocation));
  clang.setVirtualFileSystem(make_file_system(translation.headers, notes.files));
  clang.createDiagnostics(new clang::TextDiagnosticPrinter(log, clang.getDiagnosticOpts()));
  clang.setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
  clang::noteBottomOfStack(/*ForceSet=*/true);
  execute_far_down(clang, action);
  return !clang.getDiagnostics().hasErrorOccurred();
}

std::unique_ptr<llvm::Module> translate(const Translation &translation, llvm::LLVMContext &context,
                                        TranslationNotes &notes) {
  EmitModule action(translation, context, notes);
  run_action(translation, action, notes);
  return std::move(action.module);
}

} // namespace runnel::compiler
