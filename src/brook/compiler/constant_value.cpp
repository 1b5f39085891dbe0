// Integer constant expressions, as #if and the sizes of arrays need them.
#include "brook/compiler/lexer.h"

namespace runnel::brcc {
namespace {

int64_t apply(std::string_view symbol, int64_t a, int64_t b) {
  const uint64_t left = a, right = b;
  if (symbol == "||") return a || b;
  if (symbol == "&&") return a && b;
  if (symbol == "<<") return left << (right & 63);
  if (symbol == ">>") return a >> (right & 63);
  if (symbol == "<=") return a <= b;
  if (symbol == ">=") return a >= b;
  switch (symbol[0]) {
  case '|': return a | b;
  case '^': return a ^ b;
  case '&': return a & b;
  case '=': return a == b;
  case '!': return a != b;
  case '<': return a < b;
  case '>': return a > b;
  case '+': return left + right;
  case '-': return left - right;
  case '*': return left * right;
  case '/': return b == 0 ? 0 : b == -1 ? -left : a / b;
  default: return b == 0 || b == -1 ? 0 : a % b;
  }
}

class Evaluator {
public:
  explicit Evaluator(std::span<const Token> tokens) : rest_(tokens) {}

  std::optional<int64_t> result() {
    const int64_t value = conditional(0);
    return is_valid_ && rest_.empty() ? std::optional(value) : std::nullopt;
  }

private:
  Token take() {
    if (rest_.empty()) return {};
    const Token token = rest_.front();
    rest_ = rest_.subspan(1);
    return token;
  }

  int64_t conditional(unsigned depth) {
    const int64_t condition = binary(1, depth);
    if (!is_valid_ || rest_.empty() || rest_.front() != "?") return condition;
    take();
    const int64_t yes = conditional(depth + 1);
    is_valid_ &= take() == ":";
    const int64_t no = conditional(depth + 1);
    return condition ? yes : no;
  }

  int64_t binary(int weakest, unsigned depth) {
    int64_t value = unary(depth);
    while (is_valid_ && !rest_.empty() && precedence(rest_.front().text) >= weakest) {
      const std::string_view symbol = take().text;
      value = apply(symbol, value, binary(precedence(symbol) + 1, depth));
    }
    return value;
  }

  int64_t unary(unsigned depth) {
    is_valid_ &= depth < limits::nesting;
    if (!is_valid_) return 0;
    const Token token = take();
    if (token == "+" || token == "-") return apply(token.text, 0, unary(depth + 1));
    if (token == "!") return !unary(depth + 1);
    if (token == "~") return ~unary(depth + 1);
    if (token == "(") {
      const int64_t value = conditional(depth + 1);
      is_valid_ &= take() == ")";
      return value;
    }
    const std::optional<Integer> literal = integer_value(token);
    is_valid_ &= literal.has_value();
    return literal ? literal->value : 0;
  }

  std::span<const Token> rest_;
  bool is_valid_ = true;
};

} // namespace

std::optional<int64_t> constant_value(std::span<const Token> tokens) { return Evaluator(tokens).result(); }

} // namespace runnel::brcc
