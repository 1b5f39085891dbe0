// A fault that needs a rare value keeps all the code that computes it, unless that value is written down:
//
//     h = mix(stir(seed, i));                h = mix(stir(seed, i));
//     out[i] = rotate(h, h >> 27);    →      out[i] = rotate(2915720451u, 21u);
#include "simplify/passes.h"

#include <fmt/format.h>

#include <cstring>

namespace runnel::simplify {
namespace {

using namespace clang;

/// Room for the largest vector.
constexpr uint64_t slot_size = 128;

QualType scalar_of(QualType type) {
  const auto *vector = type->getAs<VectorType>();
  return vector ? vector->getElementType() : type;
}

bool must_be_constant(const Syntax &syntax, const Stmt *node) {
  if (const auto *declaration = dyn_cast<DeclStmt>(node)) {
    const auto *variable = dyn_cast<VarDecl>(*declaration->decl_begin());
    return !variable || variable->getType().getAddressSpace() == LangAS::opencl_constant;
  }
  return isa<ConstantExpr>(node) || (syntax.parent(node) && must_be_constant(syntax, syntax.parent(node)));
}

/// Only the kernel's own, as other functions cannot reach the probe's buffer.
std::vector<const Expr *> probed_expressions(const Syntax &syntax) {
  std::vector<const Expr *> found;
  const Span body = syntax.kernel ? syntax.span(syntax.kernel->getBody()) : Span{};
  for (const Expr *expression : syntax.all<Expr>()) {
    const QualType scalar = scalar_of(expression->getType());
    const bool has_literals =
        scalar->isBuiltinType() && scalar->isArithmeticType() && !scalar->isBooleanType() && !scalar->isHalfType();
    if (has_literals && !isa<ImplicitCastExpr, ParenExpr, InitListExpr, DesignatedInitExpr>(expression) &&
        body.holds(syntax.span(expression)) && syntax.is_read(expression) && !syntax.is_statement(expression) &&
        !isa<ExtVectorElementExpr>(syntax.parent(expression)) && syntax.has_name(expression) &&
        !must_be_constant(syntax, expression))
      found.push_back(expression);
  }
  return found;
}

template <class Number> Number load(const char *bytes, size_t size = sizeof(Number)) {
  Number number{};
  std::memcpy(&number, bytes, size);
  return number;
}

template <class Real> std::string real_literal(Real value, const char *suffix) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  std::string digits = fmt::format("{}", value);
  return digits + (digits.find_first_of(".e") == digits.npos ? ".0" : "") + suffix;
}

std::string scalar_literal(QualType type, const char *bytes, size_t size) {
  if (type->isRealFloatingType())
    return size == sizeof(float) ? real_literal(load<float>(bytes), "f") : real_literal(load<double>(bytes), "");
  const auto bits = load<uint64_t>(bytes, size);
  const char *length = size == 8 ? "L" : "";
  if (type->isUnsignedIntegerType()) return fmt::format("{}{}{}", bits, size >= 4 ? "u" : "", length);
  const int64_t value = llvm::SignExtend64(bits, 8 * size);
  if (size >= 4 && value == llvm::minIntN(8 * size)) return size == 8 ? "LONG_MIN" : "INT_MIN";
  return fmt::format("{}{}", value, length);
}

std::string literal(const Syntax &syntax, QualType type, std::string_view bytes) {
  const auto *vector = type->getAs<VectorType>();
  const size_t size = syntax.context.getTypeSizeInChars(scalar_of(type)).getQuantity();
  std::vector<std::string> parts(vector ? vector->getNumElements() : 1);
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = scalar_literal(scalar_of(type), &bytes[i * size], size);
  if (llvm::all_equal(parts)) parts.resize(1);
  if (vector) return fmt::format("({})({})", syntax.name_of(type), fmt::join(parts, ", "));
  if (size < 4) return fmt::format("({}){}", syntax.name_of(type), parts[0]);
  return parts[0].starts_with('-') ? ' ' + parts[0] : parts[0];
}

} // namespace

Probe probe_values(const Syntax &syntax) {
  const std::vector<const Expr *> expressions = probed_expressions(syntax);
  const Span parameters = expressions.empty() ? Span{} : syntax.span(syntax.kernel->getParametersSourceRange());
  if (!parameters) return {};
  std::vector<Replacement> insertions{{parameters.end, parameters.end, ", global char *runnel_probe"}};
  uint64_t offset = 0;
  for (const Expr *expression : expressions) {
    const Span span = syntax.span(expression);
    const std::string type = syntax.name_of(expression->getType());
    insertions.push_back({span.begin, span.begin, fmt::format("(*(global {} *)(runnel_probe + {}) = (", type, offset)});
    insertions.push_back({span.end, span.end, "))"});
    offset += slot_size;
  }
  return {with_replacements(syntax.source, insertions), offset};
}

Edits substitute_values(const Syntax &syntax, std::string_view probed) {
  Edits edits;
  for (const Expr *expression : probed_expressions(syntax)) {
    if (probed.size() < slot_size) break;
    if (probed.find_first_not_of(Probe::unwritten) < slot_size)
      edits.push_back(syntax.span(expression).becomes(literal(syntax, expression->getType(), probed)));
    probed.remove_prefix(slot_size);
  }
  return edits;
}

} // namespace runnel::simplify
