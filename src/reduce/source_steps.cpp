#include "reduce/source_steps.h"

#include "capture/source/options.h"
#include "capture/source/portable.h"
#include "jit/client.h"
#include "reduce/launch_steps.h"
#include "reduce/single_file.h"
#include "reduce/stop.h"
#include "support/log.h"

#include <fmt/ranges.h>

#include <bit>

namespace runnel::reduce {
namespace {

using simplify::Edit;
using simplify::Pass;

constexpr size_t few_edits = 40;

/// A source that is too much for the compiler is only one that cannot be used.
template <class Request> typename Request::Reply ask_compiler(const Request &request) try {
  if (is_asked_to_stop()) throw Stopped{};
  return jit::ask(request).reply;
} catch (const jit::CompilerFailure &failure) {
  if (!failure.is_of_request()) throw;
  log("no edits for one source: {}", failure.what());
  return {};
}

/// Whether most edits of a pass can be made together. The others are alternatives, or are few.
bool goes_in_batches(Pass pass) {
  return pass == Pass::Statements || pass == Pass::Unused || pass == Pass::Initialisers || pass == Pass::Bodies ||
         pass == Pass::Directives || pass == Pass::Elements || pass == Pass::Qualifiers;
}

void set_text(Snapshot &snapshot, size_t unit, std::string text) {
  snapshot.program.units[unit].files[0].text = Data::of(std::move(text));
}

std::vector<std::string> words_of(const std::string &options) {
  const BuildOptions sorted(options);
  std::vector<std::string> words = sorted.others;
  for (const auto &macro : sorted.definitions) words.push_back((macro.defines ? "-D" : "-U") + macro.text);
  for (const std::string &folder : sorted.folders) words.push_back("-I" + folder);
  return words;
}

} // namespace

simplify::Source SourceSteps::source_of(size_t unit, std::string text) const {
  return {std::move(text), PortableUnit(best().program.units[unit], "", false).options, best().kernel};
}

bool SourceSteps::attempt(size_t unit, std::string text, const std::vector<uint64_t> &dropped_arguments) {
  Tidiness &tidiness = tidiness_[unit];
  auto tidied =
      ask_compiler(simplify::TidyRequest{source_of(unit, std::move(text)), tidiness.prunes, tidiness.formats});
  if (!tidied || tidied->warnings > tidiness.warnings || tidied->text == text_of(unit)) return false;
  Snapshot snapshot = best();
  set_text(snapshot, unit, std::move(tidied->text));
  for (const uint64_t index : dropped_arguments) drop_argument(snapshot, index);
  if (!reduction_.attempt(std::move(snapshot))) return false;
  tidiness.warnings = tidied->warnings;
  return true;
}

void SourceSteps::prepare() {
  Snapshot joined = best();
  const std::string prelude = std::exchange(joined.prelude, "");
  for (Unit &unit : joined.program.units) unit = as_single_file(unit, prelude);
  const auto is_unchanged = [](const Unit &a, const Unit &b) {
    return a.files.size() == 1 && a.files[0].text.bytes == b.files[0].text.bytes &&
           words_of(a.options) == words_of(b.options);
  };
  tidiness_.clear();
  if (!std::ranges::equal(best().program.units, joined.program.units, is_unchanged) &&
      !reduction_.attempt(std::move(joined)))
    return warn("the source stays as it is, as the fault goes when its headers are pasted in");

  tidiness_.resize(best().program.units.size());
  for (size_t unit = 0; unit < tidiness_.size(); ++unit) {
    Tidiness &tidiness = tidiness_[unit];
    tidiness.warnings = UINT64_MAX; // Macros hide some.
    if (auto expanded = ask_compiler(simplify::ExpandRequest{source_of(unit, text_of(unit))}))
      attempt(unit, std::move(*expanded));
    for (bool *habit : {&tidiness.prunes, &tidiness.formats}) {
      *habit = habit != &tidiness.prunes || tidiness_.size() == 1; // Another unit may call anything.
      const auto tidied =
          ask_compiler(simplify::TidyRequest{source_of(unit, text_of(unit)), tidiness.prunes, tidiness.formats});
      if (!tidied) continue;
      tidiness.warnings = tidied->warnings;
      if (tidied->text != text_of(unit) && !attempt(unit, text_of(unit))) *habit = false;
    }
  }
}

std::string SourceSteps::probe(size_t unit) {
  simplify::Probe probe = ask_compiler(simplify::ProbeRequest{source_of(unit, text_of(unit))});
  if (!probe.buffer_size) return "";
  Snapshot snapshot = best();
  set_text(snapshot, unit, std::move(probe.text));
  const Memory buffer{.id = UINT64_MAX, .size = probe.buffer_size};
  snapshot.memories.push_back(buffer);
  snapshot.roots.push_back(buffer.id);
  snapshot.inputs.emplace_back(buffer.size, simplify::Probe::unwritten);
  snapshot.launch.arguments.push_back({Argument::Kind::Memory, buffer.id});
  std::optional<State> state = reduction_.referee().run_on_reference(snapshot);
  return state ? std::move(state->back()) : "";
}

std::vector<Edit> SourceSteps::edits_for(size_t unit, Pass pass) {
  return ask_compiler(
      simplify::EditsRequest{source_of(unit, text_of(unit)), pass, pass == Pass::Values ? probe(unit) : ""});
}

void SourceSteps::run(size_t unit, Pass pass) {
  std::vector<Edit> edits = edits_for(unit, pass);
  // Once a pass has been through a short source, most of what it finds is needed, and batches would only fail.
  const bool is_new = visited_.emplace(unit, pass).second;
  const bool in_batches = goes_in_batches(pass) && (is_new || edits.size() > few_edits);
  for (size_t batch = in_batches ? std::bit_ceil(edits.size()) : 1; batch > 0; batch /= 2) {
    for (size_t first = 0; first < edits.size();) {
      std::vector<simplify::Replacement> replacements;
      std::vector<uint64_t> dropped_arguments;
      for (const Edit &edit : std::span(edits).subspan(first, std::min(batch, edits.size() - first))) {
        replacements.insert(replacements.end(), edit.replacements.begin(), edit.replacements.end());
        if (edit.dropped_argument) dropped_arguments.push_back(*edit.dropped_argument);
      }
      if (attempt(unit, simplify::with_replacements(text_of(unit), replacements), dropped_arguments))
        edits = edits_for(unit, pass);
      else
        first += batch;
    }
  }
}

void SourceSteps::run(Pass pass) {
  if (pass == Pass::Outputs && !reduction_.best().reply.done()) return;
  // A smaller launch may have brought one.
  if (!best().prelude.empty() && !tidiness_.empty()) prepare();
  for (size_t unit = 0; unit < tidiness_.size(); ++unit) run(unit, pass);
}

void SourceSteps::drop_options() {
  for (size_t unit = 0; unit < tidiness_.size(); ++unit) {
    const auto attempt_with = [&](const std::vector<std::string> &words) {
      Snapshot snapshot = best();
      snapshot.program.units[unit].options = fmt::format("{}", fmt::join(words, " "));
      return reduction_.attempt(std::move(snapshot));
    };
    std::vector<std::string> words = words_of(best().program.units[unit].options);
    if (words.empty() || attempt_with({})) continue;
    for (size_t index = words.size(); index-- > 0;) {
      std::vector<std::string> fewer = words;
      fewer.erase(fewer.begin() + index);
      if (attempt_with(fewer)) words = std::move(fewer);
    }
  }
}

} // namespace runnel::reduce
