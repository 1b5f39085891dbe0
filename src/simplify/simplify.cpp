#include "simplify/simplify.h"

#include "compiler/front_end/front_end.h"
#include "protocol/capabilities.h"
#include "simplify/passes.h"

#include <clang/Format/Format.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace runnel::simplify {
namespace {

/// Silly code is what reduction makes, and these warn of nothing worse.
constexpr const char *harmless_warnings[] = {"unused",
                                             "empty-body",
                                             "parentheses",
                                             "dangling-else",
                                             "switch",
                                             "switch-bool",
                                             "constant-conversion",
                                             "literal-conversion",
                                             "constant-logical-operand",
                                             "tautological-compare",
                                             "pointer-bool-conversion",
                                             "xor-used-as-pow",
                                             "shift-op-parentheses",
                                             "logical-not-parentheses"};

compiler::Options options_of(const Source &source) {
  compiler::Options options = compiler::parse_options(source.options, compiler::Step::Build);
  options.code.debug_info = false;
  std::erase(options.clang_arguments, "-w");
  for (const char *warning : harmless_warnings) options.clang_arguments.push_back(std::string("-Wno-") + warning);
  return options;
}

/// Does nothing if the source does not build.
void inspect(const Source &source, const std::function<void(const Syntax &, clang::CompilerInstance &)> &look) {
  const compiler::Options options = options_of(source);
  const compiler::Dialect dialect = cpu_dialect();
  compiler::Translation translation{source.text, {}, options, dialect};
  translation.inspect = [&](clang::CompilerInstance &clang) {
    look(Syntax(clang.getASTContext(), source.kernel), clang);
  };
  llvm::LLVMContext context;
  compiler::TranslationNotes notes;
  compiler::translate(translation, context, notes);
}

/// One statement to a line, so that a count of lines means something.
std::string formatted(const std::string &text) {
  clang::format::FormatStyle style = clang::format::getLLVMStyle();
  style.ColumnLimit = 100;
  style.MaxEmptyLinesToKeep = 0;
  style.AllowShortFunctionsOnASingleLine = clang::format::FormatStyle::SFS_Empty;
  style.BreakStringLiterals = false;
  auto result = clang::tooling::applyAllReplacements(
      text, clang::format::reformat(style, text, clang::tooling::Range(0, text.size())));
  if (!result) llvm::consumeError(result.takeError());
  const std::string &laid_out = result ? *result : text;
  const size_t first = laid_out.find_first_not_of(" \n");
  return first == laid_out.npos ? "\n" : laid_out.substr(first, laid_out.find_last_not_of(" \n") + 1 - first) + '\n';
}

/// A disabled macro still counts as defined. Those that conditions compare must keep their values.
class KeepOwnMacros : public clang::PPCallbacks {
public:
  explicit KeepOwnMacros(const clang::SourceManager &sources) : sources_(sources) {}

  void MacroDefined(const clang::Token &name, const clang::MacroDirective *directive) override {
    const llvm::StringRef word = name.getIdentifierInfo()->getName();
    if (sources_.getFilename(name.getLocation()).starts_with("/<runnel>/") && !word.starts_with("cl_") &&
        !word.starts_with("__opencl_c_"))
      const_cast<clang::MacroInfo *>(directive->getMacroInfo())->DisableMacro();
  }

private:
  const clang::SourceManager &sources_;
};

class Preprocess : public clang::PreprocessorFrontendAction {
public:
  std::string text;

private:
  void ExecuteAction() override {
    clang::Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<KeepOwnMacros>(preprocessor.getSourceManager()));
    clang::PreprocessorOutputOptions options;
    options.ShowCPP = true;
    options.ShowLineMarkers = false;
    llvm::raw_string_ostream stream(text);
    clang::DoPrintPreprocessedInput(preprocessor, &stream, options);
  }
};

Edits edits_of(const Syntax &syntax, const EditsRequest &request) {
  switch (request.pass) {
  case Pass::Declarations: return delete_declarations(syntax);
  case Pass::Directives: return delete_directives(syntax);
  case Pass::Outputs: return store_early(syntax);
  case Pass::Bodies: return empty_bodies(syntax);
  case Pass::Statements: return delete_statements(syntax);
  case Pass::Initialisers: return flatten_initialisers(syntax);
  case Pass::Unused: return delete_unused_variables(syntax);
  case Pass::Nesting: return lift_bodies(syntax);
  case Pass::Values: return substitute_values(syntax, request.probed);
  case Pass::Calls: return inline_calls(syntax);
  case Pass::Variables: return inline_variables(syntax);
  case Pass::Expressions: return simplify_expressions(syntax);
  case Pass::Parameters: return delete_parameters(syntax);
  case Pass::Elements: return delete_elements(syntax);
  case Pass::Types: return simplify_types(syntax);
  case Pass::Qualifiers: return delete_qualifiers(syntax);
  }
  return {};
}

} // namespace

EditsRequest::Reply answer_to(const EditsRequest &request) {
  Edits edits;
  inspect(request.source, [&](const Syntax &syntax, auto &) { edits = edits_of(syntax, request); });
  // What a macro made has no text of its own to edit.
  std::erase_if(edits, [](const Edit &edit) {
    return std::ranges::any_of(edit.replacements, [](const Replacement &part) { return !part.end; });
  });
  return edits;
}

ProbeRequest::Reply answer_to(const ProbeRequest &request) {
  Probe probe;
  inspect(request.source, [&](const Syntax &syntax, auto &) { probe = probe_values(syntax); });
  return probe;
}

TidyRequest::Reply answer_to(const TidyRequest &request) {
  std::optional<Tidied> tidied;
  inspect(request.source, [&](const Syntax &syntax, clang::CompilerInstance &clang) {
    tidied = {request.prunes ? without_unreachable(syntax) : request.source.text,
              clang.getDiagnostics().getNumWarnings()};
  });
  if (tidied && request.formats) tidied->text = formatted(tidied->text);
  return tidied;
}

ExpandRequest::Reply answer_to(const ExpandRequest &request) {
  constexpr std::string_view end_of_prelude = "__runnel_end_of_prelude\n";
  const std::string source = std::string(end_of_prelude) + request.source.text;
  Preprocess action;
  compiler::TranslationNotes notes;
  if (!compiler::run_action({source, {}, options_of(request.source), cpu_dialect()}, action, notes))
    return std::nullopt;
  return action.text.substr(action.text.find(end_of_prelude) + end_of_prelude.size());
}

} // namespace runnel::simplify
