#include "support/text.h"

#include <cxxabi.h>

#include <memory>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace runnel {
namespace {

/// Of the first character, or 0 if that is not UTF-8 or is not for a terminal.
size_t harmless_size(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return (first >= ' ' && first != 0x7f) || first == '\n' || first == '\t';
  const size_t size = std::countl_one(first);
  if (size < 2 || size > 4 || size > text.size()) return 0;
  char32_t code = first & (0x7f >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr char32_t least[] = {0xa0, 0x800, 0x10000}; // Below these lie the C1 controls, and overlong forms.
  const bool sets_direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code >= least[size - 2] && !sets_direction ? size : 0;
}

} // namespace

std::string counted(uint64_t count, std::string_view noun) {
  const char *ending = count == 1 ? "" : noun.ends_with("ch") || noun.ends_with('s') ? "es" : "s";
  return std::to_string(count).append(" ").append(noun).append(ending);
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t size = harmless_size(text);
    if (size)
      shown += text.substr(0, size);
    else if (text != "\r" && !text.starts_with("\r\n"))
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return shown;
}

std::string demangled(std::string_view name) {
  if (!name.starts_with("_Z")) return std::string(name);
  const std::string symbol(name.substr(name.starts_with("_ZTS") ? 4 : 0));
  const std::unique_ptr<char, decltype(&std::free)> spelt(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return spelt ? spelt.get() : std::string(name);
}

std::string printable_name(std::string_view name) {
  std::string shown;
  for (const char c : printable(name)) shown += c == '\n' ? "\\x0a" : std::string(1, c);
  return shown;
}

std::string as_markup(std::string_view text) {
  std::string markup;
  for (const char letter : printable(text))
    markup += letter == '&'   ? "&amp;"
              : letter == '<' ? "&lt;"
              : letter == '>' ? "&gt;"
              : letter == '"' ? "&quot;"
                              : std::string{letter};
  return markup;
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
