// The heads and the statements of kernels.
#include "brook/compiler/checker.h"
#include "brook/compiler/lexer.h"

namespace runnel::brcc {
namespace {

constexpr size_t most_shared_bytes = 32 << 10;

bool has_same_head(const Kernel &a, const Kernel &b) {
  const auto kind = [](const Variable &parameter) { return std::pair(parameter.role, parameter.type); };
  return a.result == b.result && std::ranges::equal(a.parameters, b.parameters, {}, kind, kind);
}

} // namespace

void Checker::check() {
  scopes_.emplace_back();
  for (const Variable &parameter : kernel_.parameters) recovering([&] { declare(parameter); });
  recovering([&] { check_head(); });
  if (!kernel_.body) return;
  for (Statement &statement : kernel_.body->parts) check(statement);
  if (!kernel_.result.is_void() && !returns_)
    diagnostics_.push_back(
        {kernel_.where, fmt::format("'{}' never returns its '{}'", kernel_.name, kernel_.result.name())});
}

void Checker::recovering(const std::function<void()> &work) {
  try {
    work();
  } catch (const Mistake &mistake) {
    diagnostics_.push_back(mistake.diagnostic);
  }
}

void Checker::check_head() {
  if (const auto earlier = kernels_.find(kernel_.name); earlier != kernels_.end()) {
    const Kernel &other = *earlier->second;
    if (other.body && kernel_.body)
      fail(kernel_.where, "'{}' was already defined on line {}", kernel_.name, other.where.position().line);
    if (!has_same_head(kernel_, other))
      fail(kernel_.where, "'{}' was declared otherwise on line {}", kernel_.name, other.where.position().line);
  }
  if (kernel_.is_host_callable() && (is_host_keyword(kernel_.name) || is_among(kernel_.name, " main brook std ")))
    fail(kernel_.where, "a kernel that the host can call cannot be named '{}'", kernel_.name);
  if (kernel_.says_reduce || kernel_.find(Variable::Reduce)) return check_reduction_head();
  if (!kernel_.result.is_void() && (kernel_.find(Variable::Scatter) || kernel_.group_size))
    fail(kernel_.where, "a kernel that scatters or has groups must return void");
  if (kernel_.result.is_void() && !kernel_.is_host_callable())
    fail(kernel_.where, "'{}' has no 'out' parameter", kernel_.name);
}

void Checker::check_reduction_head() {
  const auto count = [&](Variable::Role role) { return std::ranges::count(kernel_.parameters, role, &Variable::role); };
  if (count(Variable::Input) != 1 || count(Variable::Reduce) != 1 || count(Variable::Output) ||
      count(Variable::Scatter))
    fail(kernel_.where, "a reduction has one input stream, one 'reduce' parameter and no other output");
  if (!kernel_.result.is_void() || kernel_.group_size)
    fail(kernel_.where, "a reduction returns void, and has no groups");
  const Variable &input = *kernel_.find(Variable::Input), &result = *kernel_.find(Variable::Reduce);
  if (input.type != result.type)
    fail(result.where, "'{}' is '{}', but the input is '{}'", result.name, result.type.name(), input.type.name());
}

void Checker::declare(const Variable &variable) {
  if (variable.type.is_void()) fail(variable.where, "'{}' cannot be void", variable.name);
  if (!scopes_.back().emplace(variable.name, &variable).second)
    fail(variable.where, "'{}' is already declared", variable.name);
}

void Checker::check(Statement &statement) {
  switch (statement.kind) {
  case Statement::Empty: return;
  case Statement::Evaluate: return recovering([&] { check(*statement.value); });
  case Statement::Declare: return recovering([&] { check_declaration(statement); });
  case Statement::Return: return recovering([&] { check_return(statement); });
  case Statement::Break:
  case Statement::Continue:
    if (!loops_) diagnostics_.push_back({statement.where, "this is not inside a loop"});
    return;
  case Statement::Group:
    for (Statement &part : statement.parts) check(part);
    return;
  default: return check_scoped(statement);
  }
}

void Checker::check_scoped(Statement &statement) {
  const bool is_loop = statement.kind != Statement::Block && statement.kind != Statement::If;
  scopes_.emplace_back();
  loops_ += is_loop;
  std::span<Statement> parts = statement.parts;
  if (statement.kind == Statement::For) {
    check(parts[0]);
    parts = parts.subspan(1);
  }
  if (statement.value) recovering([&] { check_condition(*statement.value); });
  for (Statement &part : parts) {
    if (part.kind == Statement::Group && statement.kind != Statement::Block)
      diagnostics_.push_back({part.where, "a declaration here needs braces around it"});
    check(part);
  }
  loops_ -= is_loop;
  scopes_.pop_back();
}

void Checker::check_declaration(Statement &statement) {
  const Variable &variable = *statement.variable;
  declare(variable);
  if (variable.role == Variable::Shared) return check_shared(statement);
  if (statement.value) initialise(*statement.value, variable.type);
}

void Checker::check_shared(const Statement &statement) {
  const Variable &array = *statement.variable;
  if (!kernel_.group_size) fail(array.where, "a shared array needs a kernel with Attribute[GroupSize(N, 1, 1)]");
  if (scopes_.size() > 1) fail(array.where, "a shared array must be declared in the kernel's outermost block");
  if (array.extents.size() != 1) fail(array.where, "a shared array has one dimension, of constant size");
  if (statement.value) fail(statement.value->where, "a shared array cannot have an initialiser");
  shared_bytes_ += size_t{array.type.most_bytes()} * array.extents[0];
  if (shared_bytes_ > most_shared_bytes)
    fail(array.where, "shared arrays take {} bytes, and the limit is {}", shared_bytes_, most_shared_bytes);
  kernel_.shared.push_back(&array);
}

void Checker::check_return(Statement &statement) {
  returns_ = true;
  if (kernel_.result.is_void() == statement.value.has_value())
    fail(statement.where, "'{}' returns '{}'", kernel_.name, kernel_.result.name());
  if (statement.value) initialise(*statement.value, kernel_.result);
}

/// As in C, what braces leave out is zero.
void Checker::initialise(Expression &value, Type type) {
  if (value.kind != Expression::Braces) {
    check(value);
    return convert(value, type);
  }
  const size_t parts = type.record ? type.record->members.size() : type.width;
  if (value.operands.size() > parts) fail(value.operands[parts].where, "too many initialisers for '{}'", type.name());
  for (size_t i = 0; i < value.operands.size(); ++i)
    initialise(value.operands[i], type.record ? type.record->members[i].type.computed() : Type{type.scalar});
  value.type = type;
}

} // namespace runnel::brcc
