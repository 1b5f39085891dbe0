#include "brook/compiler/parser.h"

#include <charconv>

namespace runnel::brcc {
namespace {

Expression node(Expression::Kind kind, const Token &token) { return {kind, token.where, token.text}; }

Expression node(Expression::Kind kind, const Token &token, Expression first) {
  Expression parent = node(kind, token);
  adopt(parent, std::move(first));
  return parent;
}

Expression floating_literal(const Token &token) {
  Expression literal = node(Expression::Floating, token);
  const bool is_float = token.text.ends_with('f') || token.text.ends_with('F');
  if (is_float || token.text.ends_with('l') || token.text.ends_with('L')) literal.text.remove_suffix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(literal.text.begin(), literal.text.end(), value);
  if (end != literal.text.end() || error == std::errc::invalid_argument ||
      (!is_float && literal.text.find_first_of(".eE") == literal.text.npos))
    fail(token.where, "'{}' is not a valid number", token.text);
  literal.type = {Scalar::Float};
  literal.is_flexible = !is_float;
  return literal;
}

Expression number(const Token &token) {
  const std::optional<Integer> integer = integer_value(token);
  if (!integer && token.kind == Token::Character) fail(token.where, "{} is not a valid character", token.text);
  if (!integer) return floating_literal(token);
  if (integer->value > UINT32_MAX) fail(token.where, "{} does not fit in 32 bits", token.text);
  Expression literal = node(Expression::Integer, token);
  literal.number = integer->value;
  literal.type = {integer->is_unsigned || integer->value > INT32_MAX ? Scalar::UInt : Scalar::Int};
  return literal;
}

} // namespace

void adopt(Expression &parent, Expression operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > limits::chain) fail(parent.where, "more than {} operators follow each other", limits::chain);
  parent.operands.push_back(std::move(operand));
}

Expression Parser::expression() {
  Expression value = assignment();
  while (peek() == ",") {
    value = node(Expression::Comma, take(), std::move(value));
    adopt(value, assignment());
  }
  return value;
}

Expression Parser::assignment() {
  const Level level(*this);
  Expression value = binary(1);
  if (peek() == "?") {
    value = node(Expression::Conditional, take(), std::move(value));
    adopt(value, expression());
    expect(":");
    adopt(value, assignment());
  } else if (is_among(peek().text, " = += -= *= /= %= &= |= ^= <<= >>= ")) {
    value = node(Expression::Assign, take(), std::move(value));
    adopt(value, assignment());
  }
  return value;
}

Expression Parser::binary(int weakest) {
  Expression value = unary();
  while (precedence(peek().text) >= weakest) {
    const Token &symbol = take();
    value = node(Expression::Binary, symbol, std::move(value));
    adopt(value, binary(precedence(symbol.text) + 1));
  }
  return value;
}

Expression Parser::unary() {
  const Token &first = peek();
  if (first == "*" || first == "&") fail(first.where, "kernels have no pointers");
  if (first == "-" && peek(1) == "2147483648") {
    next_ += 2;
    return {.where = first.where, .type = {Scalar::Int}, .number = INT32_MIN};
  }
  const bool is_cast = first == "(" && starts_type(1) && peek(2) != "(";
  if (!is_cast && !is_among(first.text, " + - ! ~ ++ -- ")) return postfix();
  const Level level(*this);
  Expression result = node(is_cast                  ? Expression::Convert
                           : first.text.size() == 2 ? Expression::Step
                                                    : Expression::Unary,
                           take());
  if (is_cast) {
    accept("const");
    result.type = type().computed();
    if (peek() == "*") fail(peek().where, "kernels have no pointers");
    expect(")");
  }
  adopt(result, unary());
  return result;
}

Expression Parser::postfix() {
  Expression value = primary();
  while (is_among(peek().text, " [ . ++ -- ")) {
    const Token &symbol = take();
    if (symbol == "[") {
      const Location start = value.where;
      value = node(Expression::Index, symbol, std::move(value));
      value.where = start;
      adopt(value, expression());
      expect("]");
    } else if (symbol == ".") {
      value = node(Expression::Member, name("a member or a swizzle"), std::move(value));
    } else {
      value = node(Expression::Step, symbol, std::move(value));
      value.is_postfix = true;
    }
  }
  return value;
}

Expression Parser::primary() {
  if (peek().kind == Token::Number || peek().kind == Token::Character) return number(take());
  if (peek() == "(") return condition();
  if (peek() == "indexof") return index_of();
  if (starts_type()) {
    Expression construct = node(Expression::Construct, peek());
    construct.type = type().computed();
    return with_arguments(std::move(construct));
  }
  const Token &word = name("an expression");
  return peek() == "(" ? with_arguments(node(Expression::Call, word)) : node(Expression::Name, word);
}

Expression Parser::index_of() {
  take();
  size_t brackets = 0;
  while (accept("(")) ++brackets;
  Expression position = node(Expression::IndexOf, name("a stream's name"));
  while (brackets--) expect(")");
  return position;
}

Expression Parser::with_arguments(Expression call) {
  expect("(");
  if (peek() != ")") do
      adopt(call, assignment());
    while (accept(","));
  expect(")");
  return call;
}

} // namespace runnel::brcc
