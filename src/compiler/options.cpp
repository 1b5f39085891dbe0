#include "compiler/options.h"

#include "support/error.h"

#include <algorithm>

namespace runnel::compiler {
namespace {

/// How an option gets its value.
enum class Form : uint8_t {
  Flag,             ///< It has none.
  Prefix,           ///< The rest of the word, perhaps nothing.
  JoinedOrSeparate, ///< The rest of the word, or else the next word.
};

enum class Effect : uint8_t {
  None,
  PassOn,
  Macro,
  Path,
  Warning,
  Language,
  RelaxMath,
  FlushDenormals,
  DisableOptimiser,
  DebugInfo,
  SaveTemps,
  CreateLibrary,
  EnableLinkOptions,
};

struct Rule {
  std::string_view name;
  Form form;
  Effect effect;
};

/// The first match counts.
constexpr Rule rules[] = {
    {"-D", Form::JoinedOrSeparate, Effect::Macro},
    {"-U", Form::JoinedOrSeparate, Effect::Macro},
    {"-I", Form::JoinedOrSeparate, Effect::Path},
    {"-include", Form::JoinedOrSeparate, Effect::Path},
    {"-cl-std=", Form::Prefix, Effect::Language},
    {"-cl-single-precision-constant", Form::Flag, Effect::PassOn},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Form::Flag, Effect::PassOn},
    {"-cl-mad-enable", Form::Flag, Effect::PassOn},
    {"-cl-no-signed-zeros", Form::Flag, Effect::PassOn},
    {"-cl-no-signed-zeroes", Form::Flag, Effect::None}, // How some editions of the specification spell it for linking.
    {"-cl-unsafe-math-optimizations", Form::Flag, Effect::PassOn},
    {"-cl-finite-math-only", Form::Flag, Effect::PassOn},
    {"-cl-fast-relaxed-math", Form::Flag, Effect::RelaxMath},
    {"-cl-denorms-are-zero", Form::Flag, Effect::FlushDenormals},
    {"-cl-uniform-work-group-size", Form::Flag, Effect::PassOn},
    {"-cl-opt-disable", Form::Flag, Effect::DisableOptimiser},
    {"-cl-kernel-arg-info", Form::Flag, Effect::None},
    {"-cl-no-subgroup-ifp", Form::Flag, Effect::None},
    {"-cl-strict-aliasing", Form::Flag, Effect::None},
    {"-w", Form::Flag, Effect::PassOn},
    {"-W", Form::Prefix, Effect::Warning},
    {"-g", Form::Flag, Effect::DebugInfo},
    {"-create-library", Form::Flag, Effect::CreateLibrary},
    {"-enable-link-options", Form::Flag, Effect::EnableLinkOptions},

    // Other vendors' options.
    {"-save-temps", Form::Flag, Effect::SaveTemps},
    {"-save-temps=", Form::Prefix, Effect::SaveTemps},
    {"-g0", Form::Flag, Effect::None},
    {"-g1", Form::Flag, Effect::DebugInfo},
    {"-g2", Form::Flag, Effect::DebugInfo},
    {"-g3", Form::Flag, Effect::DebugInfo},
    {"-gline-tables-only", Form::Flag, Effect::DebugInfo},
    {"-O0", Form::Flag, Effect::DisableOptimiser},
    {"-O", Form::Flag, Effect::None},
    {"-O1", Form::Flag, Effect::None},
    {"-O2", Form::Flag, Effect::None},
    {"-O3", Form::Flag, Effect::None},
    {"-O4", Form::Flag, Effect::None},
    {"-O5", Form::Flag, Effect::None},
    {"-cl-nv-arch", Form::JoinedOrSeparate, Effect::None},
    {"-cl-nv-maxrregcount", Form::JoinedOrSeparate, Effect::None},
    {"-cl-nv-opt-level", Form::JoinedOrSeparate, Effect::None},
    {"-cl-nv-", Form::Prefix, Effect::None},
    {"-nv-line-info", Form::Flag, Effect::None},
    {"-cl-intel-", Form::Prefix, Effect::None},
    {"-fbin-", Form::Prefix, Effect::None},
    {"-fno-bin-", Form::Prefix, Effect::None},
    {"-fno-strict-aliasing", Form::Flag, Effect::None},
};

bool is_identifier_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

class Parser {
public:
  explicit Parser(Step step)
      : step_(step), code_(step == Step::Build     ? CL_INVALID_BUILD_OPTIONS
                           : step == Step::Compile ? CL_INVALID_COMPILER_OPTIONS
                                                   : CL_INVALID_LINKER_OPTIONS) {}

  Options parse(std::string_view text) {
    const std::vector<std::string> words = split_options(text, code_);
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (word->empty()) continue;
      const Rule &rule = rule_for(*word);
      std::string value = word->substr(rule.name.size());
      if (rule.form == Form::JoinedOrSeparate && value.empty()) {
        require(++word != words.end(), code_, "the option '{}' needs a value", rule.name);
        value = *word;
      }
      apply(rule, value);
    }
    require(step_ == Step::Link || !options_.create_library, code_, "'-create-library' is only for clLinkProgram");
    require(options_.create_library || !options_.enable_link_options, code_,
            "'-enable-link-options' needs '-create-library'");
    return options_;
  }

private:
  const Rule &rule_for(std::string_view word) const {
    for (const Rule &rule : rules)
      if (rule.form == Form::Flag ? word == rule.name : word.starts_with(rule.name)) return rule;
    fail(code_, "unknown option '{}'{}", word, word.starts_with('-') ? "" : "; put a value with spaces in quotes");
  }

  void apply(const Rule &rule, const std::string &value) {
    switch (rule.effect) {
    case Effect::None: break;
    case Effect::RelaxMath: options_.code.relaxed_math = true; [[fallthrough]];
    case Effect::PassOn: options_.clang_arguments.emplace_back(rule.name); break;
    case Effect::Macro: check_macro(rule, value); [[fallthrough]];
    case Effect::Path:
      if (!value.empty())
        options_.clang_arguments.insert(options_.clang_arguments.end(), {std::string(rule.name), value});
      break;
    case Effect::Warning: add_warning(value); break;
    case Effect::Language: options_.language_version = language_version(value); break;
    case Effect::FlushDenormals: options_.code.flush_denormals = true; break;
    case Effect::DisableOptimiser: options_.code.optimise = false; break;
    case Effect::DebugInfo: options_.code.debug_info = true; break;
    case Effect::SaveTemps: options_.save_temps_directory = value; break;
    case Effect::CreateLibrary: options_.create_library = true; break;
    case Effect::EnableLinkOptions: options_.enable_link_options = true; break;
    }
  }

  void check_macro(const Rule &rule, std::string_view value) const {
    require(!value.empty() && is_identifier_character(value[0]), code_, "'{}' needs a macro's name, not '{}'",
            rule.name, value);
  }

  void add_warning(const std::string &name) {
    const auto belongs = [](char c) {
      return is_identifier_character(c) || c == '-' || c == '=' || c == '#' || c == '+';
    };
    require(std::ranges::all_of(name, belongs), code_, "unknown option '-W{}'", name);
    options_.clang_arguments.push_back("-W" + name);
  }

  unsigned language_version(std::string_view name) const {
    // There is no OpenCL C 2.1 or 2.2, but hosts derive such names from a platform's version.
    constexpr std::pair<std::string_view, unsigned> versions[] = {
        {"1.0", 100}, {"1.1", 110}, {"1.2", 120}, {"2.0", 200}, {"2.1", 200}, {"2.2", 200}, {"3.0", 300}, {"3.1", 310}};
    if (name.starts_with("CL") || name.starts_with("cl"))
      for (const auto &[number, version] : versions)
        if (name.substr(2) == number) return version;
    fail(code_, "'-cl-std={}' is not supported; use CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 or CL3.1", name);
  }

  Step step_;
  cl_int code_;
  Options options_;
};

} // namespace

Options parse_options(std::string_view text, Step step) { return Parser(step).parse(text); }

} // namespace runnel::compiler
