#include "brook/compiler/lexer.h"

#include <charconv>
#include <utility>

namespace runnel::brcc {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_part(char c) { return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

size_t number_length(std::string_view text) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_sign = (c == '+' || c == '-') && (text[length - 1] | ' ') == 'e' && (text[1] | ' ') != 'x';
    if (!is_word_part(c) && c != '.' && !is_sign) break;
  }
  return length;
}

/// 0 if the line ends first.
size_t quoted_length(std::string_view text) {
  for (size_t i = 1; i < text.size() && text[i] != '\n'; i += text[i] == '\\' ? 2 : 1)
    if (text[i] == text[0]) return i + 1;
  return 0;
}

/// Of a C++ raw string in host code, from its opening quote. 0 if it is none.
size_t raw_string_length(std::string_view text) {
  constexpr size_t longest_opening = 18;
  const size_t open = text.substr(0, longest_opening).find_first_of("( )\\\n");
  if (!text.starts_with('"') || open == text.npos || text[open] != '(') return 0;
  const std::string closing = fmt::format("){}\"", text.substr(1, open - 1));
  const size_t end = text.find(closing, open);
  return end == text.npos ? 0 : end + closing.size();
}

Token first_token(std::string_view text) {
  const auto token = [&](Token::Kind kind, size_t length) {
    return Token{.kind = kind, .text = text.substr(0, length)};
  };
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])))
    return token(Token::Number, number_length(text));
  size_t length = 0;
  while (length < text.size() && is_word_part(text[length])) ++length;
  if (is_among(text.substr(0, length), " R LR uR UR u8R "))
    if (const size_t raw = raw_string_length(text.substr(length))) return token(Token::String, length + raw);
  if (length) return token(Token::Word, length);
  if (text[0] == '"' || text[0] == '\'') length = quoted_length(text);
  if (length) return token(text[0] == '"' ? Token::String : Token::Character, length);
  for (length = 3; length > 1; --length)
    if (text.size() >= length &&
        is_among(text.substr(0, length),
                 " <<= >>= ... ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= -> ## :: "))
      break;
  return token(Token::Symbol, length);
}

/// Of the space, line splice or comment at `offset`, or 0.
size_t gap_length(const Source &source, size_t offset) {
  const std::string_view text = std::string_view(source.text).substr(offset);
  if (text.starts_with("/*")) {
    const size_t end = text.find("*/", 2);
    if (end == text.npos) fail({&source, offset}, "this comment never ends");
    return end + 2;
  }
  if (text.starts_with("//")) {
    size_t end = text.find('\n');
    while (text[end - 1] == '\\' && end + 1 < text.size()) end = text.find('\n', end + 1);
    return end;
  }
  if (text.starts_with("\xC2\xA0")) return 2; // A no-break space, from code that was copied off a web page.
  if (text[0] == '\\') {
    const size_t end = text.find_first_not_of(" \t", 1);
    return text[end] == '\n' ? end + 1 : 0;
  }
  return std::string_view(" \t\n\f\v").find(text[0]) != text.npos;
}

std::optional<Integer> character_value(std::string_view inside) {
  if (inside.size() == 1) return Integer{static_cast<unsigned char>(inside[0]), false};
  if (inside.size() < 2 || inside[0] != '\\') return std::nullopt;
  constexpr std::string_view letters = "abfnrtv\\'\"?", meanings = "\a\b\f\n\r\t\v\\'\"?";
  if (const size_t index = letters.find(inside[1]); inside.size() == 2 && index != letters.npos)
    return Integer{static_cast<unsigned char>(meanings[index]), false};
  const bool is_hex = inside[1] == 'x';
  uint8_t code = 0;
  const auto [end, error] = std::from_chars(inside.begin() + 1 + is_hex, inside.end(), code, is_hex ? 16 : 8);
  return error == std::errc() && end == inside.end() ? std::optional(Integer{code, false}) : std::nullopt;
}

} // namespace

Tokens tokenise(const Source &source) {
  Tokens tokens;
  bool starts_line = true, follows_space = false;
  for (size_t offset = 0; offset < source.text.size();) {
    if (const size_t gap = gap_length(source, offset)) {
      starts_line |= source.text[offset] == '\n';
      follows_space = true;
      offset += gap;
      continue;
    }
    Token token = first_token(std::string_view(source.text).substr(offset));
    token.where = {&source, offset};
    token.starts_line = std::exchange(starts_line, false);
    token.follows_space = std::exchange(follows_space, false);
    tokens.push_back(token);
    offset = token.end();
  }
  tokens.push_back({.starts_line = true, .where = {&source, source.text.size() - 1}});
  return tokens;
}

std::optional<Token> single_token(std::string_view text) {
  const Token token = first_token(text);
  return token.text.size() == text.size() ? std::optional(token) : std::nullopt;
}

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != word.npos) return false;
  for (size_t at = list.find(word); at != list.npos; at = list.find(word, at + 1))
    if (list[at - 1] == ' ' && list[at + word.size()] == ' ') return true;
  return false;
}

std::optional<Integer> integer_value(const Token &token) {
  if (token.kind == Token::Character) return character_value(token.text.substr(1, token.text.size() - 2));
  if (token.kind != Token::Number) return std::nullopt;
  const bool is_hex = token.text.starts_with("0x") || token.text.starts_with("0X");
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(token.text.begin() + (is_hex ? 2 : 0), token.text.end(), value,
                                            is_hex                 ? 16
                                            : token.text[0] == '0' ? 8
                                                                   : 10);
  const std::string_view suffix(end, token.text.end());
  if (error != std::errc() || suffix.size() > 3 || suffix.find_first_not_of("uUlL") != suffix.npos) return std::nullopt;
  return Integer{value, suffix.find_first_of("uU") != suffix.npos};
}

int precedence(std::string_view symbol) {
  constexpr std::string_view levels[] = {" || ",    " && ",        " | ",     " ^ ",   " & ",
                                         " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};
  for (int level = 0; const std::string_view symbols : levels)
    if (++level; is_among(symbol, symbols)) return level;
  return 0;
}

} // namespace runnel::brcc
