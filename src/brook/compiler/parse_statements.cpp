#include "brook/compiler/parser.h"

namespace runnel::brcc {

Statement Parser::statement() {
  const Level level(*this);
  if (peek() == "{") return block();
  if (peek() == "if") return if_statement();
  if (is_among(peek().text, " for while do ")) return loop();
  if (is_among(peek().text, " break continue return ")) return jump();
  if (is_among(peek().text, " kernel reduce ") && peek(1).kind == Token::Word)
    fail(peek().where, "a kernel cannot start inside another: is a '}}' missing?");
  return simple_statement();
}

Statement Parser::block() {
  Statement block = {Statement::Block, peek().where};
  expect("{");
  while (!accept("}")) {
    if (peek().kind == Token::End) fail(block.where, "this '{{' is never closed");
    block.parts.push_back(statement());
  }
  return block;
}

Expression Parser::condition() {
  expect("(");
  Expression value = expression();
  expect(")");
  return value;
}

Statement Parser::if_statement() {
  Statement choice = {Statement::If, take().where};
  choice.value = condition();
  if (++open_ifs_ > limits::chain) fail(choice.where, "more than {} 'else if's follow each other", limits::chain);
  choice.parts.push_back(statement());
  if (accept("else")) choice.parts.push_back(peek() == "if" ? if_statement() : statement());
  --open_ifs_;
  return choice;
}

Statement Parser::loop() {
  const Token &word = take();
  Statement loop = {word == "for" ? Statement::For : word == "do" ? Statement::Do : Statement::While, word.where};
  if (loop.kind == Statement::While) loop.value = condition();
  if (loop.kind == Statement::For) {
    expect("(");
    loop.parts.push_back(simple_statement());
    if (peek() != ";") loop.value = expression();
    expect(";");
    Statement &step =
        loop.parts.emplace_back(Statement{peek() == ")" ? Statement::Empty : Statement::Evaluate, peek().where});
    if (step.kind == Statement::Evaluate) step.value = expression();
    expect(")");
  }
  loop.parts.push_back(statement());
  if (loop.kind == Statement::Do) {
    expect("while");
    loop.value = condition();
    expect(";");
  }
  return loop;
}

Statement Parser::jump() {
  const Token &word = take();
  Statement jump = {word == "break"      ? Statement::Break
                    : word == "continue" ? Statement::Continue
                                         : Statement::Return,
                    word.where};
  if (jump.kind == Statement::Return && peek() != ";") jump.value = expression();
  expect(";");
  return jump;
}

Statement Parser::simple_statement() {
  Statement simple = {Statement::Empty, peek().where};
  if (accept(";")) return simple;
  // Two names in a row on one line can only be a declaration, and `type` then says what is wrong with it.
  const bool has_two_names = peek().kind == Token::Word && peek() != "indexof" && peek(1).kind == Token::Word &&
                             !peek(1).starts_line && !variables_.contains(peek().text);
  if ((starts_type() && peek(1) != "(") || has_two_names || (peek() == "shared" && starts_type(1)))
    return declaration();
  simple.kind = Statement::Evaluate;
  simple.value = expression();
  expect(";");
  return simple;
}

Statement Parser::declaration() {
  Statement group = {Statement::Group, peek().where};
  Variable common;
  if (accept("shared")) common.role = Variable::Shared;
  while (is_among(peek().text, " const register auto ")) common.is_const |= take() == "const";
  common.type = type().computed();
  common.is_const |= accept("const");
  do {
    const Token &title = name("a variable's name");
    Variable &variable = kernel_->locals.emplace_back(common);
    variable.name = title.text;
    variable.where = title.where;
    if (peek() == "<") fail(peek().where, "a stream cannot be declared in a kernel");
    if (peek() == "[" && common.role != Variable::Shared) fail(peek().where, "kernels have no local arrays");
    array_marks(variable);
    variables_.insert(title.text);
    Statement &declare = group.parts.emplace_back(Statement{Statement::Declare, title.where});
    declare.variable = &variable;
    if (accept("=")) declare.value = initialiser();
  } while (accept(","));
  expect(";");
  return group;
}

Expression Parser::initialiser() {
  if (peek() != "{") return assignment();
  const Level level(*this);
  Expression list = {Expression::Braces, take().where};
  do adopt(list, initialiser());
  while (accept(",") && peek() != "}");
  expect("}");
  return list;
}

} // namespace runnel::brcc
