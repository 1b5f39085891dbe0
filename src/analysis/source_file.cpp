#include "analysis/source_file.h"

#include "protocol/spirv_module.h"
#include "support/error.h"
#include "support/text.h"

#include <filesystem>

namespace runnel::analysis {
namespace {

namespace fs = std::filesystem;

std::string as_option_word(std::string_view word) {
  std::string quoted = " \"";
  for (const char c : word) quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return quoted + '"';
}

} // namespace

std::string full_path(std::string_view folder, std::string_view file) {
  return (fs::current_path() / folder / file).lexically_normal();
}

std::string shown_path(const std::string &full) {
  const std::string here = fs::current_path() / "";
  return full.starts_with(here) ? full.substr(here.size()) : full;
}

std::string option_text_of(const Request &request) {
  std::string options = request.option_text;
  for (const std::string &word : request.options) options += as_option_word(word);
  return options;
}

BuiltFile build_file(const Request &request, const compiler::Dialect &dialect, bool debug_info, std::string &messages) {
  BuiltFile built{request.text};

  std::string options = option_text_of(request);
  if (const fs::path folder = fs::path(request.file).parent_path(); !folder.empty())
    options += as_option_word("-I" + folder.string());
  if (debug_info) options += " -g";
  const std::string name = request.file == "-" ? "stdin" : request.file;
  wire::Provenance unused;
  compiler::BuildRequest build{.options = options, .dialect = dialect};
  if (spirv::is_module(built.text))
    build.spirv.bytes = std::exchange(built.text, "");
  else
    build.source = fmt::format("#line 1 {}\n{}", string_literal(name), built.text);
  compiler::Result result = compiler::make_unit(build, unused);
  messages += result.log;
  require(result.unit != nullptr, result.status, "{} does not build", name);
  built.unit = std::move(result.unit);
  return built;
}

} // namespace runnel::analysis
