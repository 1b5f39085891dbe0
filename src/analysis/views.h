#pragma once

#include "analysis/report.h"

namespace runnel::analysis {

std::string as_text(const Report &report);
std::string as_json(const Report &report);
/// One page that needs no other file.
std::string as_html(const Report &report);

// What the text and the page both say.
struct Fact {
  std::string label, text;
};
std::vector<Fact> facts_of(const KernelReport &kernel);
/// What happens on each line, once each, and whether it is costly.
std::map<Line, std::vector<std::pair<std::string, bool>>> remarks_by_line(const KernelReport &kernel);

/// With what is not UTF-8 replaced.
std::string valid_text(std::string_view text);

} // namespace runnel::analysis
