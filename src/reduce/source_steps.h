#pragma once

#include "protocol/simplification.h"
#include "reduce/reduction.h"

namespace runnel::reduce {

/// Steps that shrink a program's sources, by edits that the compiler proposes.
class SourceSteps {
public:
  explicit SourceSteps(Reduction &reduction) : reduction_(reduction) {}

  /// Pastes in the headers, expands the macros, deletes dead code and lays out the rest, as far as the fault allows.
  void prepare();
  void run(simplify::Pass pass);
  void drop_options();

private:
  /// What is done to a source after each edit.
  struct Tidiness {
    bool prunes = false, formats = false;
    uint64_t warnings = 0; ///< An edit may not add any.
  };

  const Snapshot &best() const { return reduction_.best().snapshot; }
  simplify::Source source_of(size_t unit, std::string text) const;
  const std::string &text_of(size_t unit) const { return best().program.units[unit].files[0].text.bytes; }
  bool attempt(size_t unit, std::string text, const std::vector<uint64_t> &dropped_arguments = {});
  std::vector<simplify::Edit> edits_for(size_t unit, simplify::Pass pass);
  std::string probe(size_t unit);
  void run(size_t unit, simplify::Pass pass);

  Reduction &reduction_;
  std::set<std::pair<size_t, simplify::Pass>> visited_;
  std::vector<Tidiness> tidiness_; ///< For each unit. Empty if the fault needs the headers to stay apart.
};

} // namespace runnel::reduce
