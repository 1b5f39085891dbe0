#include "brook/compiler/macros.h"

#include <algorithm>

namespace runnel::brcc {

void Macros::define(std::span<const Token> tokens) {
  if (tokens.empty() || tokens[0].kind != Token::Word) return;
  Macro macro;
  size_t next = 1;
  if (tokens.size() > 1 && tokens[1] == "(" && !tokens[1].follows_space) {
    macro.takes_arguments = true;
    for (next = 2; next < tokens.size() && tokens[next] != ")"; ++next) {
      macro.is_variadic = tokens[next] == "...";
      if (tokens[next] != ",") macro.parameters.push_back(macro.is_variadic ? "__VA_ARGS__" : tokens[next].text);
    }
    if (next++ == tokens.size()) return;
  }
  macro.body.assign(tokens.begin() + next, tokens.end());
  macros_[tokens[0].text] = std::move(macro);
}

void Macros::spend(size_t tokens, Location where) {
  spent_ += tokens;
  if (spent_ > limits::tokens) fail(where, "macros and included files give more than {} tokens", limits::tokens);
}

std::optional<bool> Macros::holds(std::span<const Token> condition) {
  const auto truth = [](bool value, Location where) {
    return Token{.kind = Token::Number, .text = value ? "1" : "0", .where = where};
  };
  Tokens tokens;
  for (size_t i = 0; i < condition.size(); ++i) {
    if (condition[i] != "defined") {
      tokens.push_back(condition[i]);
      continue;
    }
    const bool has_brackets = i + 1 < condition.size() && condition[i + 1] == "(";
    const size_t name = i + 1 + has_brackets;
    i = name + has_brackets;
    if (i >= condition.size()) return std::nullopt;
    tokens.push_back(truth(is_defined(condition[name].text), condition[name].where));
  }
  tokens = expand(tokens);
  for (Token &token : tokens)
    if (token.kind == Token::Word) token = truth(false, token.where);
  const std::optional<int64_t> value = constant_value(tokens);
  return value ? std::optional(*value != 0) : std::nullopt;
}

/// `pending` has the next token last. An End in it marks where the innermost active macro ends.
const Token *Macros::Expansion::peek(Tokens &pending) {
  for (; !pending.empty() && pending.back().kind == Token::End; pending.pop_back()) active_.pop_back();
  if (pending.empty()) return nullptr;
  Token &next = pending.back();
  next.is_spent |= next.kind == Token::Word && std::ranges::find(active_, next.text) != active_.end();
  return &next;
}

Tokens Macros::Expansion::of(std::span<const Token> tokens, unsigned depth) {
  Tokens result, pending(tokens.rbegin(), tokens.rend());
  while (peek(pending)) {
    const Token name = pending.back();
    pending.pop_back();
    const auto found =
        name.kind == Token::Word && !name.is_spent ? macros_.macros_.find(name.text) : macros_.macros_.end();
    if (found == macros_.macros_.end() ||
        (found->second.takes_arguments && !(peek(pending) && pending.back() == "("))) {
      result.push_back(name);
      continue;
    }
    if (depth + active_.size() >= limits::nesting) fail(name.where, "macros nest more than {} deep", limits::nesting);
    const Tokens replacement = substitute(name, found->second, take_arguments(name, found->second, pending), depth);
    active_.push_back(name.text);
    pending.emplace_back();
    pending.insert(pending.end(), replacement.rbegin(), replacement.rend());
  }
  return result;
}

std::vector<Tokens> Macros::Expansion::take_arguments(const Token &name, const Macro &macro, Tokens &pending) {
  if (!macro.takes_arguments) return {};
  std::vector<Tokens> arguments(1);
  pending.pop_back();
  for (int brackets = 0;; pending.pop_back()) {
    const Token *token = peek(pending);
    if (!token) fail(name.where, "the arguments of the macro '{}' never end", name.text);
    macros_.spend(1, name.where);
    brackets += (*token == "(") - (*token == ")");
    if (brackets < 0) break;
    const bool is_in_tail = macro.is_variadic && arguments.size() == macro.parameters.size();
    if (brackets == 0 && *token == "," && !is_in_tail)
      arguments.emplace_back();
    else
      arguments.back().push_back(*token);
  }
  pending.pop_back();
  if (macro.parameters.empty() && arguments.size() == 1 && arguments[0].empty()) return {};
  if (macro.is_variadic && arguments.size() + 1 == macro.parameters.size()) arguments.emplace_back();
  if (arguments.size() != macro.parameters.size())
    fail(name.where, "the macro '{}' takes {} arguments, not {}", name.text, macro.parameters.size(), arguments.size());
  return arguments;
}

Tokens Macros::Expansion::substitute(const Token &name, const Macro &macro, const std::vector<Tokens> &arguments,
                                     unsigned depth) {
  Tokens result;
  bool is_left_empty = true;
  for (size_t i = 0; i < macro.body.size(); ++i) {
    if (macro.body[i] == "##") continue;
    const bool joins_left = i > 0 && macro.body[i - 1] == "##";
    const bool joins_right = i + 1 < macro.body.size() && macro.body[i + 1] == "##";
    Tokens piece = {macro.body[i]};
    piece[0].where = name.where;
    if (const size_t index = std::ranges::find(macro.parameters, piece[0].text) - macro.parameters.begin();
        index < arguments.size()) {
      piece = joins_left || joins_right ? arguments[index] : of(arguments[index], depth + 1);
    } else if (piece[0] == "#" && macro.takes_arguments) {
      // Kernels have no strings, so its text will never matter.
      piece[0] = {.kind = Token::String, .text = "\"\"", .where = name.where};
      ++i;
    }
    macros_.spend(piece.size() + 1, name.where);
    if (joins_left && !is_left_empty && !piece.empty())
      paste(result, piece);
    else
      result.insert(result.end(), piece.begin(), piece.end());
    is_left_empty = piece.empty() && (is_left_empty || !joins_left);
  }
  return result;
}

void Macros::Expansion::paste(Tokens &result, const Tokens &right) {
  Token &left = result.back();
  const std::string &text = macros_.pasted_.emplace_back(fmt::format("{}{}", left.text, right[0].text));
  macros_.spend(text.size() / 8, left.where);
  const std::optional<Token> joined = single_token(text);
  if (joined) left = {.kind = joined->kind, .text = text, .where = left.where};
  result.insert(result.end(), right.begin() + joined.has_value(), right.end());
}

} // namespace runnel::brcc
