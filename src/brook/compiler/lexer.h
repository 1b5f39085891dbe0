#pragma once

#include "brook/compiler/source.h"

#include <cstdint>
#include <optional>
#include <span>

namespace runnel::brcc {

struct Token {
  enum Kind : uint8_t { End, Word, Number, Character, String, Symbol };
  Kind kind = End;
  bool starts_line = false, follows_space = false;
  /// It named a macro inside that macro's own expansion.
  bool is_spent = false;
  std::string_view text;
  Location where;

  bool operator==(std::string_view spelling) const { return text == spelling; }
  /// Of a token that no macro made.
  size_t end() const { return where.offset + text.size(); }
};
using Tokens = std::vector<Token>;

/// C's preprocessing tokens, and an End. Any stray character is a Symbol, since host code is not ours to judge.
Tokens tokenise(const Source &source);
/// The one token that `text` spells, if it is one.
std::optional<Token> single_token(std::string_view text);

/// Whether `word` is one of those in `list`, which has a space before and after each.
bool is_among(std::string_view word, std::string_view list);

struct Integer {
  uint64_t value;
  bool is_unsigned;
};
/// Of a Number or a Character.
std::optional<Integer> integer_value(const Token &token);

/// How tightly a binary operator binds, from 1 for `||`; 0 if it is none.
int precedence(std::string_view symbol);

/// Of an expression of integer literals, or nothing if it is not one.
std::optional<int64_t> constant_value(std::span<const Token> tokens);

} // namespace runnel::brcc
