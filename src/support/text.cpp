#include "support/text.h"

#include <algorithm>

namespace runnel {

std::string counted(uint64_t count, std::string_view noun) {
  const char *ending = count == 1 ? "" : noun.ends_with("ch") || noun.ends_with('s') ? "es" : "s";
  return std::to_string(count).append(" ").append(noun).append(ending);
}

std::string printable(std::string_view text) {
  std::string shown(text);
  for (char &c : shown)
    if ((static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') || c == 0x7f) c = '?';
  return shown;
}

std::string string_literal(std::string_view bytes) {
  std::string literal = "\"";
  for (const char c : bytes) {
    const auto code = static_cast<unsigned char>(c);
    const auto digit = [&](int shift) { return static_cast<char>('0' + (code >> shift & 7)); };
    const bool would_start_trigraph = c == '?' && literal.back() == '?';
    if (c == '\n')
      literal += "\\n";
    else if (c == '"' || c == '\\' || would_start_trigraph)
      literal += {'\\', c};
    else if (code < ' ' || code > '~')
      literal += {'\\', digit(6), digit(3), digit(0)};
    else
      literal += c;
  }
  return literal + '"';
}

std::string string_literals(std::string_view bytes, size_t longest) {
  std::string literals;
  do {
    const std::string_view next = bytes.substr(0, longest);
    const std::string_view piece = next.substr(0, std::min(next.find('\n'), next.size()) + 1);
    literals += "\n  " + string_literal(piece);
    bytes.remove_prefix(piece.size());
  } while (!bytes.empty());
  return literals;
}

} // namespace runnel
