#include "brook/compiler/whole_numbers.h"

#include "brook/compiler/builtins.h"
#include "brook/compiler/lexer.h"

#include <charconv>
#include <cmath>

namespace runnel::brcc {
namespace {

/// Sums of these stay far from the end of an int, where a twin would wrap and its float would not.
constexpr int largest_literal = 1024;

std::optional<int> whole_literal(const Expression &literal) {
  double value = NAN;
  std::from_chars(literal.text.begin(), literal.text.end(), value);
  return value == std::trunc(value) && value <= largest_literal ? std::optional(static_cast<int>(value)) : std::nullopt;
}

/// How many values other than literals are added up in a component. With two, a loop could double a variable.
unsigned varying_terms(const Expression &value) {
  if (value.operands.empty()) return value.kind != Expression::Integer && value.kind != Expression::Floating;
  unsigned terms = 0;
  for (const Expression &operand : value.operands)
    terms = value.kind == Expression::Binary ? terms + varying_terms(operand) : std::max(terms, varying_terms(operand));
  return terms;
}

const Variable *variable_of(const Expression &target) {
  return target.kind == Expression::Swizzle ? variable_of(target.operands[0])
         : target.kind == Expression::Name  ? target.variable
                                            : nullptr;
}

/// Operands come before what holds them.
void walk(Expression &expression, const auto &visit) {
  for (Expression &operand : expression.operands) walk(operand, visit);
  visit(expression);
}

void walk(Statement &statement, const auto &on_statement, const auto &on_expression) {
  for (Statement &part : statement.parts) walk(part, on_statement, on_expression);
  if (statement.value) walk(*statement.value, on_expression);
  on_statement(statement);
}

class Counter {
public:
  explicit Counter(Kernel &kernel) : kernel_(kernel) {
    for (const Variable &local : kernel.locals)
      if (local.role == Variable::Local && local.type.scalar == Scalar::Float) twins_[&local] = nullptr;
  }

  void run() {
    // A long chain of variables that are found out one by one would take too long, and is given up.
    for (int round = 0; drop_broken_candidates(); ++round)
      if (round == 16) twins_.clear();
    bool is_worthwhile = false;
    walk(
        *kernel_.body, [](const Statement &) {},
        [&](const Expression &expression) {
          if (expression.kind == Expression::Index)
            for (const Expression &subscript : expression.operands) is_worthwhile |= is_whole_float(subscript);
        });
    if (!is_worthwhile) return;
    for (auto &[variable, twin] : twins_) {
      twin = &kernel_.locals.emplace_back(*variable);
      twin->type.scalar = Scalar::Int;
      twin->is_twin = true;
    }
    walk(
        *kernel_.body, [&](Statement &statement) { rewrite(statement); },
        [&](Expression &expression) { rewrite(expression); });
  }

private:
  bool is_whole_float(const Expression &value) const { return value.type.scalar == Scalar::Float && is_whole(value); }

  bool is_whole(const Expression &value) const {
    if (value.type.scalar != Scalar::Int && value.type.scalar != Scalar::Float) return false;
    // A cast to int would turn a twin back into its float.
    if (value.kind == Expression::Convert && value.type.is_integer() && value.operands[0].type.is_floating())
      return false;
    const auto all_are_whole = [&] {
      return std::ranges::all_of(value.operands, [&](const Expression &operand) { return is_whole(operand); });
    };
    switch (value.kind) {
    case Expression::Integer: return std::abs(value.number) <= largest_literal;
    case Expression::Call: return value.builtin && value.builtin->result == Builtin::Position;
    case Expression::Floating: return whole_literal(value).has_value();
    case Expression::IndexOf:
    case Expression::Current: return true;
    case Expression::Name: return twins_.contains(value.variable);
    case Expression::Unary:
    case Expression::Binary: return is_among(value.text, " + - ") && all_are_whole();
    case Expression::Construct:
    case Expression::Braces:
    case Expression::Convert:
    case Expression::Swizzle: return all_are_whole();
    default: return false;
    }
  }

  bool may_be_kept(const Expression &value) const { return is_whole(value) && varying_terms(value) <= 1; }

  /// Returns whether there were any.
  bool drop_broken_candidates() {
    const size_t before = twins_.size();
    const auto on_statement = [&](const Statement &statement) {
      if (statement.kind == Statement::Declare && statement.value && !may_be_kept(*statement.value))
        twins_.erase(statement.variable);
    };
    walk(*kernel_.body, on_statement, [&](const Expression &expression) {
      const std::vector<Expression> &operands = expression.operands;
      if (expression.kind == Expression::Assign && !may_be_kept(operands[1])) twins_.erase(variable_of(operands[0]));
      if (expression.builtin && !expression.builtin->written.empty()) twins_.erase(variable_of(operands.back()));
      for (size_t i = 0; expression.callee && i < operands.size(); ++i)
        if (expression.callee->parameters[i].role == Variable::Output) twins_.erase(variable_of(operands[i]));
    });
    return twins_.size() < before;
  }

  void make_integer(Expression &value) const {
    if (value.type.is_integer()) return;
    value.type.scalar = Scalar::Int;
    if (value.kind == Expression::Name) value.variable = twins_.at(value.variable);
    if (value.kind == Expression::Floating)
      value = {.where = value.where, .type = value.type, .number = *whole_literal(value)};
    for (Expression &operand : value.operands) make_integer(operand);
  }

  void rewrite(Expression &expression) const {
    if (expression.kind == Expression::Index)
      for (Expression &subscript : expression.operands)
        if (is_whole_float(subscript)) make_integer(subscript);
    if (expression.kind != Expression::Assign || !twins_.contains(variable_of(expression.operands[0]))) return;
    Expression both = {.kind = Expression::Comma,
                       .where = expression.where,
                       .operands = {expression, expression},
                       .type = expression.type};
    make_integer(both.operands[0]);
    expression = std::move(both);
  }

  void rewrite(Statement &statement) const {
    if (statement.kind != Statement::Declare || !twins_.contains(statement.variable)) return;
    Statement twin = statement;
    twin.variable = twins_.at(statement.variable);
    if (twin.value) make_integer(*twin.value);
    statement = {.kind = Statement::Group, .where = statement.where, .parts = {statement, twin}};
  }

  Kernel &kernel_;
  std::map<const Variable *, Variable *> twins_;
};

} // namespace

void count_in_integers(Kernel &kernel) {
  if (kernel.body) Counter(kernel).run();
}

} // namespace runnel::brcc
