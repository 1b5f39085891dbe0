#include "brook/compiler/program.h"
#include "brook/compiler/whole_numbers.h"

namespace runnel::brcc {
namespace {

constexpr size_t most_messages = 20;

/// Warnings make way for errors when there are too many to show.
std::string rendered(Diagnostics diagnostics) {
  if (diagnostics.size() > most_messages && has_errors(diagnostics))
    std::erase_if(diagnostics, std::not_fn(&Diagnostic::is_error));
  std::string text;
  for (size_t i = 0; i < std::min(diagnostics.size(), most_messages); ++i) text += diagnostics[i].rendered();
  if (diagnostics.size() > most_messages) text += fmt::format("and {} more\n", diagnostics.size() - most_messages);
  return text;
}

} // namespace

Translation translate(const std::string &path, std::string_view text, const Options &options) {
  Program program;
  Translation translation;
  program.files.emplace_back(path, text);
  try {
    scan(program, options);
    if (!has_errors(program.diagnostics)) check_call_graph(program.kernels, program.diagnostics);
    if (!has_errors(program.diagnostics)) {
      for (const auto &[name, kernel] : program.kernels) count_in_integers(*kernel);
      write_outputs(program, options, translation);
    }
  } catch (const Mistake &mistake) {
    program.diagnostics.push_back(mistake.diagnostic);
  }
  for (Diagnostic &diagnostic : program.diagnostics) diagnostic.is_error |= options.warnings_are_errors;
  translation.succeeded = !has_errors(program.diagnostics);
  translation.messages = rendered(program.diagnostics);
  for (const File &file : program.files)
    if (file.parent) translation.included_files.push_back(file.source.name);
  return translation;
}

} // namespace runnel::brcc
