#include "analysis/clangd_settings.h"

#include "analysis/source_file.h"
#include "compiler/front_end/arguments.h"
#include "protocol/capabilities.h"

#include <nlohmann/json.hpp>

namespace runnel::analysis {
namespace {

using Words = std::vector<std::string>;

/// Those of the front end's arguments that bear on the language or on diagnostics, as Clang's driver takes them.
std::vector<Words> driver_flags(const Words &arguments) {
  std::vector<Words> flags;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (*word == "-D" || *word == "-U") {
      flags.push_back({word[0] + word[1]});
      ++word;
    } else if (*word == "-I" || *word == "-include") {
      // clangd would take a relative path from each kernel's own folder.
      if (!word[1].starts_with("/<runnel>/")) flags.push_back({word[0], full_path("", word[1])});
      ++word;
    } else if (word->starts_with("-cl-ext=")) {
      flags.push_back({"-Xclang", *word});
    } else if (word->starts_with("-cl-") || word->starts_with("-W") || word->starts_with("-D") ||
               word->starts_with("-U") || *word == "-w") {
      flags.push_back({*word});
    }
  }
  return flags;
}

/// JSON's strings are YAML's too.
std::string as_line(const Words &flag) {
  std::string line = "   ";
  for (const std::string &word : flag)
    line += ' ' + nlohmann::json(word).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + ',';
  return line + '\n';
}

} // namespace

std::string clangd_settings(const Request &request) {
  const compiler::Options options = compiler::parse_options(option_text_of(request), compiler::Step::Build);
  std::string text = "---\n# Written by `runnel clangd`.\nIf:\n  PathMatch: '.*\\.(cl|ocl|clh)'\n"
                     "CompileFlags:\n  CompilationDatabase: None\n  Add: [\n";
  text += as_line({"-xcl", "--target=spir64", "-cl-no-stdinc", "-include", request.file});
  for (const Words &flag : driver_flags(compiler::clang_arguments({"", {}, options, cpu_dialect()})))
    text += as_line(flag);
  text += as_line({"-I", full_path("", "")});
  // Clang warns of every extension that needs no pragma, and clangd of every header that only kernels use.
  return text + "  ]\nDiagnostics:\n  Suppress: [warn_pragma_unknown_extension]\n"
                "  UnusedIncludes: None\n";
}

} // namespace runnel::analysis
