#include "brook/compiler/device_types.h"
#include "brook/compiler/emitter.h"
#include "support/text.h"

#include <filesystem>

namespace runnel::brcc {
namespace {

/// With `limits::nesting` statements around it, an expression then stays within the driver's 1,024.
constexpr int most_brackets = 640;

bool is_by_reference(const Variable &parameter) {
  return parameter.role == Variable::Output || parameter.role == Variable::Reduce;
}

} // namespace

std::string Emitter::head_mark() const {
  if (!marks_lines_) return "\n";
  const Source::Position at = kernel_.where.position();
  std::error_code ignored;
  return fmt::format("\n#line {} {}\n", at.line,
                     string_literal(std::filesystem::absolute(at.file, ignored).lexically_normal().native()));
}

std::string Emitter::mark(Location where) {
  if (!marks_lines_) return "\n";
  const Source::Position at = where.position();
  lines_.insert(at.line);
  return fmt::format("\n#line {}\n{:{}}", at.line, "", at.column < 160 ? at.column - 1 : 0);
}

std::string Emitter::temporary(Type type) {
  std::string name = fmt::format("brook_t{}", temporary_count_++);
  temporaries_ += fmt::format(" {} {};", value_type(type), name);
  return name;
}

std::string Emitter::parameter_list() const {
  std::string list, positions = ", const int4 brook_instance";
  for (const Variable &parameter : kernel_.parameters) {
    const std::string name = device_name(parameter.name);
    if (parameter.is_array())
      list += fmt::format(", global {0}{1} *{2}, const int4 brook_size_{2}, const int4 brook_pitch_{2}",
                          parameter.role == Variable::Gather ? "const " : "", memory_type(parameter.type), name);
    else
      list +=
          fmt::format(", {} {}{}", value_type(parameter.type), is_by_reference(parameter) ? "*brook_out_" : "", name);
    if (parameter.role == Variable::Input) positions += ", const int4 " + position_of(&parameter);
  }
  for (const Variable *array : kernel_.shared)
    list += fmt::format(", local {} *{}", value_type(array->type), device_name(array->name));
  if (kernel_.position_use) list += positions;
  return list.empty() ? "void" : list.substr(2);
}

/// Outputs are variables that are copied in and out, so that a debugger shows values, and arguments may overlap.
std::string Emitter::function() {
  lines_.insert(kernel_.where.position().line);
  std::string start, end;
  for (const Variable &parameter : kernel_.parameters) {
    if (!is_by_reference(parameter)) continue;
    start += fmt::format(" {0} {1} = *brook_out_{1};", value_type(parameter.type), device_name(parameter.name));
    end += fmt::format(" *brook_out_{0} = {0};", device_name(parameter.name));
  }
  if (!kernel_.result.is_void()) {
    start += fmt::format(" {} brook_result brook_fresh({});", value_type(kernel_.result), zero(kernel_.result));
    end += " return brook_result;";
  }
  std::string body;
  for (const Statement &statement : kernel_.body->parts) body += emit(statement);
  return fmt::format("{}static {} brook_f_{}({}) {{{}{}{}{}brook_end:{} }}\n", head_mark(), value_type(kernel_.result),
                     kernel_.name, parameter_list(), temporaries_, start, body, mark(kernel_.end), end);
}

std::string Emitter::emit_whole(const Expression &expression) {
  std::string text = emit(expression);
  for (int depth = 0; const char c : text)
    if (depth += (c == '(' || c == '[') - (c == ')' || c == ']'); depth > most_brackets)
      fail(expression.where, "this expression nests too deeply: split it");
  return text;
}

std::string Emitter::emit(const Statement &statement) {
  const std::string here = mark(statement.where);
  std::string text;
  switch (statement.kind) {
  case Statement::Empty: return ";";
  case Statement::Evaluate: return here + emit_whole(*statement.value) + ';';
  case Statement::Declare: return emit_declaration(statement);
  case Statement::Group:
  case Statement::Block:
    for (const Statement &part : statement.parts) text += emit(part);
    return statement.kind == Statement::Block ? " {" + text + " }" : text;
  case Statement::If:
    text = here + "if (" + emit_whole(*statement.value) + ')';
    text += emit(statement.parts[0]);
    return statement.parts.size() == 1 ? text : text + " else" + emit(statement.parts[1]);
  case Statement::Break: return here + "break;";
  case Statement::Continue: return here + "continue;";
  case Statement::Return:
    if (statement.value) text = "brook_result = " + emit_whole(*statement.value) + "; ";
    return here + "{ " + text + "goto brook_end; }";
  default: return emit_loop(statement);
  }
}

std::string Emitter::emit_loop(const Statement &loop) {
  const std::string condition = loop.value ? mark(loop.value->where) + emit_whole(*loop.value) : "";
  const std::string body = emit(loop.parts.back());
  if (loop.kind == Statement::While) return fmt::format("{}while ({}){}", mark(loop.where), condition, body);
  if (loop.kind == Statement::Do) return fmt::format("{}do{} while ({});", mark(loop.where), body, condition);
  const std::string start = emit(loop.parts[0]);
  const std::string step = loop.parts[1].value ? mark(loop.parts[1].where) + emit_whole(*loop.parts[1].value) : "";
  return fmt::format(" {{{}{}for (;{};{}){} }}", start, mark(loop.where), condition, step, body);
}

std::string Emitter::emit_declaration(const Statement &statement) {
  const Variable &variable = *statement.variable;
  if (variable.role == Variable::Shared) return "";
  const std::string start =
      statement.value ? "= " + emit_whole(*statement.value) : fmt::format("brook_fresh({})", zero(variable.type));
  return fmt::format("{}{} {} {};", mark(statement.where), value_type(variable.type), device_name(variable), start);
}

} // namespace runnel::brcc
