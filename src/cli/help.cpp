#include "help.h"

#include "support/error.h"
#include "support/settings.h"

#include <algorithm>
#include <sstream>

namespace runnel::cli {
namespace {

constexpr size_t width = 80, term_width = 28;

/// For text that starts in column `indent`.
std::string wrapped(const std::string &text, size_t indent) {
  std::istringstream words(text);
  std::string lines;
  size_t column = indent;
  for (std::string word; words >> word; column += word.size()) {
    const bool fits = column + 1 + word.size() <= width;
    if (!lines.empty()) {
      lines += fits ? " " : '\n' + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    lines += word;
  }
  return lines + '\n';
}

/// Meanings stand beside their terms. Where many terms are too long for that, all stand below.
std::string section(const char *heading, const Entries &entries) {
  if (entries.empty()) return "";
  size_t column = 0, long_terms = 0;
  for (const Entry &entry : entries) {
    const size_t needed = entry.term.size() + 4;
    if (needed <= term_width) column = std::max(column, needed);
    long_terms += needed > term_width;
  }
  if (3 * long_terms > entries.size()) column = 6;
  std::string text = fmt::format("\n{}:\n", heading);
  for (const auto &[term, meaning] : entries) {
    const bool beside = term.size() + 4 <= column;
    text += beside ? fmt::format("  {:<{}}", term, column - 2) : fmt::format("  {}\n{:{}}", term, "", column);
    text += wrapped(meaning, column);
  }
  return text;
}

Entries commands() {
  Entries entries;
  for (const Page &page : pages())
    if (*page.name) entries.push_back({page.name, page.summary});
  return entries;
}

Entries variables() {
  Entries entries;
  for (const Setting &setting : settings::all())
    entries.push_back({fmt::format("{}={}", setting.name, setting.values), setting.help});
  return entries;
}

} // namespace

std::string Page::usage() const {
  std::string text;
  for (const char *words : usages)
    text += fmt::format("{:7}runnel{}{}{}{}\n", text.empty() ? "Usage:" : "", *name ? " " : "", name, *words ? " " : "",
                        words);
  return text;
}

std::string Page::help(const Entries &options) const {
  std::string text = usage() + wrapped(summary, 0);
  for (const char *paragraph : paragraphs) text += '\n' + wrapped(paragraph, 0);
  return text + section("Commands", *name ? Entries() : commands()) + section("Arguments", arguments) +
         section("Options", options) + section("Examples", examples) + section("Exit status", statuses) +
         section("Environment", *name ? Entries() : variables());
}

const Page &page_of(const std::string &name) {
  const auto page = std::ranges::find(pages(), name, &Page::name);
  require(page != pages().end(), CL_INVALID_VALUE, "there is no command '{}'", name);
  return *page;
}

} // namespace runnel::cli
