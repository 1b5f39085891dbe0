#pragma once

#include "brook/compiler/lexer.h"
#include "brook/compiler/syntax.h"

#include <memory>
#include <set>

namespace runnel::brcc {

/// Parses one declaration, whose tokens close with an End. It throws at the first mistake.
class Parser {
public:
  Parser(const Tokens &tokens, const TypeTable &types) : tokens_(tokens), types_(types) {}

  std::unique_ptr<Kernel> kernel();

  struct TypeDeclaration {
    std::string_view name;
    /// One of these two.
    std::optional<Record> record;
    Type alias;
  };
  /// A typedef, or a struct with a tag.
  TypeDeclaration type_declaration();

private:
  /// Counts a level of nesting while it lives.
  class Level {
  public:
    explicit Level(Parser &parser);
    Level(const Level &) = delete;
    ~Level() { --depth_; }

  private:
    unsigned &depth_;
  };

  const Token &peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  const Token &take() { return tokens_[std::min(next_++, tokens_.size() - 1)]; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  [[noreturn]] void unexpected(std::string_view wanted) const;
  const Token &name(std::string_view what);

  // parse_declarations.cpp
  bool starts_type(size_t ahead = 0) const;
  Type type();
  Type integer_type();
  Record record_body();
  unsigned group_size();
  void parameter(Kernel &kernel);
  void stream_marks();
  void array_marks(Variable &variable);

  // parse_statements.cpp
  Statement statement();
  Statement block();
  Statement if_statement();
  Statement loop();
  Statement jump();
  Statement simple_statement();
  Statement declaration();
  Expression initialiser();
  Expression condition();

  // parse_expressions.cpp
  Expression expression();
  Expression assignment();
  Expression binary(int weakest);
  Expression unary();
  Expression postfix();
  Expression primary();
  Expression index_of();
  Expression with_arguments(Expression call);

  const Tokens &tokens_;
  const TypeTable &types_;
  size_t next_ = 0;
  unsigned depth_ = 0, open_ifs_ = 0;
  Kernel *kernel_ = nullptr;
  /// They hide types of the same name.
  std::set<std::string_view> variables_;
};

/// Adds an operand, and enforces the limit on a tree's height.
void adopt(Expression &parent, Expression operand);

} // namespace runnel::brcc
