#pragma once

#include "brook/compiler/lexer.h"

#include <deque>
#include <map>

namespace runnel::brcc {

/// C's macros, with arguments, # and ##.
class Macros {
public:
  /// `tokens` follow the word `define`. A malformed definition is left for the host's compiler to report.
  void define(std::span<const Token> tokens);
  void undefine(std::string_view name) { macros_.erase(name); }
  bool is_defined(std::string_view name) const { return macros_.contains(name); }

  /// What comes from a macro's body gets the location of the macro's name.
  Tokens expand(std::span<const Token> tokens) { return Expansion(*this).of(tokens, 0); }
  /// Whether the condition of an #if holds, or nothing if it is malformed.
  std::optional<bool> holds(std::span<const Token> condition);

  /// Counts tokens towards the limit for the whole translation.
  void spend(size_t tokens, Location where);

private:
  struct Macro {
    bool takes_arguments = false, is_variadic = false;
    std::vector<std::string_view> parameters;
    Tokens body;
  };

  class Expansion {
  public:
    explicit Expansion(Macros &macros) : macros_(macros) {}
    Tokens of(std::span<const Token> tokens, unsigned depth);

  private:
    const Token *peek(Tokens &pending);
    std::vector<Tokens> take_arguments(const Token &name, const Macro &macro, Tokens &pending);
    Tokens substitute(const Token &name, const Macro &macro, const std::vector<Tokens> &arguments, unsigned depth);
    void paste(Tokens &result, const Tokens &right);

    Macros &macros_;
    /// The macros that are being expanded.
    std::vector<std::string_view> active_;
  };

  std::map<std::string_view, Macro> macros_;
  std::deque<std::string> pasted_;
  size_t spent_ = 0;
};

} // namespace runnel::brcc
