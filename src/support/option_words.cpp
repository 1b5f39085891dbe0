#include "support/option_words.h"

#include "support/error.h"

#include <algorithm>

namespace runnel {
namespace {

constexpr std::string_view white_space = " \t\n\r\v\f";
constexpr auto npos = std::string_view::npos;

bool is_space(char c) { return white_space.find(c) != npos; }

/// The length of the character literal that the text starts with, or 0.
size_t character_literal_length(std::string_view text) {
  if (text.size() < 3) return 0;
  if (text[1] != '\\') return text[2] == '\'' ? 3 : 0;
  const size_t close = text.find('\'', 3);
  return close < std::string_view("'\\x00'").size() ? close + 1 : 0;
}

/// Consumes what starts at a single quote.
void take_single_quoted(std::string_view &text, std::string &word) {
  const bool may_open = word.empty() || word.back() == '=' || word == "-I" || word == "-D";
  const size_t literal = word.find('=') == npos ? 0 : character_literal_length(text);
  const size_t close = text.find('\'', 1);
  if (!literal && may_open && close != npos) {
    word += text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    return;
  }
  const size_t length = std::max<size_t>(literal, 1);
  word += text.substr(0, length);
  text.remove_prefix(length);
}

std::string take_word(std::string_view &text, cl_int code) {
  std::string word;
  bool quoted = false;
  while (!text.empty() && (quoted || !is_space(text[0]))) {
    if (text[0] == '\'' && !quoted) {
      take_single_quoted(text, word);
      continue;
    }
    const bool escape = text[0] == '\\' && text.size() > 1 && std::string_view(" \"'\\").find(text[1]) != npos;
    if (text[0] == '"')
      quoted = !quoted;
    else
      word += text[escape ? 1 : 0];
    text.remove_prefix(escape ? 2 : 1);
  }
  require(!quoted, code, "a double quote in the option '{}' is never closed", word);
  return word;
}

} // namespace

std::vector<std::string> split_options(std::string_view text, cl_int code) {
  std::vector<std::string> words;
  for (size_t start = 0; (start = text.find_first_not_of(white_space)) != npos;) {
    text.remove_prefix(start);
    words.push_back(take_word(text, code));
  }
  return words;
}

} // namespace runnel
