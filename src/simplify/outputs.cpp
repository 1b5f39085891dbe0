// A wrong value keeps all the code that carries it to a buffer, unless it is stored where it is made:
//
//     h = rotate(h, 3);             →     out[get_global_id(0)] = rotate(h, 3);
//     out[8 * i] = checksum(h);
#include "simplify/passes.h"

#include <fmt/core.h>

namespace runnel::simplify {
namespace {

using namespace clang;

/// The value that a statement gives to anything but a buffer of the kernel's, or null.
const Expr *value_set_by(const Stmt *statement) {
  if (const auto *declaration = dyn_cast<DeclStmt>(statement)) {
    const auto *variable = declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
    return variable ? variable->getInit() : nullptr;
  }
  const auto *assignment = dyn_cast<BinaryOperator>(statement);
  if (!assignment || !assignment->isAssignmentOp()) return nullptr;
  const auto *element = dyn_cast<ArraySubscriptExpr>(assignment->getLHS());
  const auto *base = element ? dyn_cast<DeclRefExpr>(element->getBase()->IgnoreImplicit()) : nullptr;
  return base && isa<ParmVarDecl>(base->getDecl()) ? nullptr : assignment->getRHS();
}

bool is_number(QualType type) { return type->isArithmeticType() || type->isVectorType(); }

/// The first that holds numbers and that the kernel may write.
const ParmVarDecl *output_of(const FunctionDecl *kernel) {
  for (const ParmVarDecl *parameter : kernel->parameters()) {
    const QualType element = parameter->getType()->getPointeeType();
    if (!element.isNull() && is_number(element) && !element.isConstQualified() &&
        element.getAddressSpace() == LangAS::opencl_global)
      return parameter;
  }
  return nullptr;
}

} // namespace

Edits store_early(const Syntax &syntax) {
  const ParmVarDecl *output = syntax.kernel ? output_of(syntax.kernel) : nullptr;
  const Span body = output ? syntax.span(syntax.kernel->getBody()) : Span{};
  Edits edits;
  for (const Stmt *statement : syntax.all<Stmt>()) {
    const Stmt *block = syntax.parent(statement);
    if (!isa_and_present<CompoundStmt>(block) || !body.holds(syntax.span(statement))) continue;
    const Expr *value = value_set_by(statement);
    if (!value || !is_number(value->getType()) || !syntax.has_name(value) || !syntax.span(block)) continue;
    const bool fits = !value->getType()->isVectorType() ||
                      ASTContext::hasSameUnqualifiedType(value->getType(), output->getType()->getPointeeType());
    Edit edit = Span{syntax.span(statement).begin, syntax.span(block).end - 1}.becomes(
        fmt::format("{}[get_global_id(0)] = {};", output->getNameAsString(),
                    fits ? syntax.text(value) : '(' + syntax.text(value) + ").s0"));
    const Stmt *outermost = statement;
    while (syntax.parent(outermost) != syntax.kernel->getBody()) outermost = syntax.parent(outermost);
    if (const Span kept = syntax.statement(outermost); kept && outermost != statement)
      edit.replacements.push_back(Span{kept.end, body.end - 1}.to(""));
    edits.push_back(std::move(edit));
  }
  // The earliest saves most.
  std::ranges::reverse(edits);
  return edits;
}

} // namespace runnel::simplify
