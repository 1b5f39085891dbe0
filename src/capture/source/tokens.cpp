#include "capture/source/tokens.h"

#include <algorithm>

namespace runnel::capture {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c < 0; }

size_t splice_length(std::string_view text) {
  return text.starts_with("\\\n") ? 2 : text.starts_with("\\\r\n") ? 3 : 0;
}

/// Of the space or comment that the text starts with. The end of a line is not one.
size_t blank_length(std::string_view text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text.starts_with("//")) {
    size_t at = 2;
    while (at < text.size() && text[at] != '\n') at += std::max<size_t>(splice_length(text.substr(at)), 1);
    return at;
  }
  if (text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r' && text[0] != '\n')) return 1;
  return splice_length(text);
}

/// A quote that its line does not close stands alone.
size_t literal_length(std::string_view text) {
  for (size_t at = 1; at < text.size() && text[at] != '\n'; at += text[at] == '\\' ? 2 : 1)
    if (text[at] == text[0]) return at + 1;
  return 1;
}

size_t token_length(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return literal_length(text);
  if (is_letter(text[0]) || is_digit(text[0])) {
    const auto belongs = [&](char c) { return is_letter(c) || is_digit(c) || (c == '.' && is_digit(text[0])); };
    return std::ranges::find_if_not(text, belongs) - text.begin();
  }
  for (const std::string_view pair : {"##", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "..."})
    if (text.starts_with(pair)) return pair.size();
  return 1;
}

} // namespace

bool Token::is_name() const { return !text.empty() && is_letter(text[0]); }

Tokens tokenise(std::string_view source) {
  Tokens tokens;
  bool spaced = false, starts_line = true;
  for (size_t at = source.starts_with("\xef\xbb\xbf") ? 3 : 0; at < source.size();) {
    const std::string_view rest = source.substr(at);
    if (const size_t blank = rest[0] == '\n' ? 1 : blank_length(rest)) {
      spaced = true;
      starts_line |= rest[0] == '\n';
      at += blank;
      continue;
    }
    const size_t length = token_length(rest);
    tokens.push_back({std::string(rest.substr(0, length)), at, at + length, spaced, starts_line});
    spaced = starts_line = false;
    at += length;
  }
  return tokens;
}

std::string spell(const Tokens &tokens) {
  std::string text;
  for (const Token &token : tokens) text.append(token.spaced && !text.empty() ? " " : "").append(token.text);
  return text;
}

} // namespace runnel::capture
