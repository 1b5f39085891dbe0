#include "simplify/passes.h"

namespace runnel::simplify {
namespace {

using namespace clang;

/// A part of a part can stand in where the types between differ, as in `*&x` or `convert_int(convert_float(x))`.
constexpr int deepest_part = 3;

bool can_stand_for(const Expr *part, const Expr *whole) {
  const QualType given = part->getType(), wanted = whole->getType();
  return (given->isArithmeticType() && wanted->isArithmeticType()) ||
         ASTContext::hasSameUnqualifiedType(given, wanted) || (given->isArrayType() && wanted->isPointerType());
}

void add_parts(Edits &edits, const Syntax &syntax, const Expr *whole, const Stmt *within, int depth) {
  for (const Stmt *child : syntax.children(within)) {
    const auto *part = dyn_cast<Expr>(child);
    if (!part) continue;
    part = part->IgnoreImplicit();
    if (isa<InitListExpr>(part) || !can_stand_for(part, whole)) {
      if (depth < deepest_part) add_parts(edits, syntax, whole, part, depth + 1);
      continue;
    }
    const Span span = syntax.span(whole);
    std::string text = syntax.in_place_of(whole, part->IgnoreParens());
    if (syntax.span(part) && text.size() < span.end - span.begin) edits.push_back(span.becomes(std::move(text)));
  }
}

/// A constant is simpler than anything with a name in it, and than a longer constant.
bool is_simpler(const Syntax &syntax, const std::string &constant, const Expr *expression) {
  // OpenCL's own macros, such as CLK_LOCAL_MEM_FENCE, say more than their values.
  if (expression->getBeginLoc().isMacroID() && syntax.words_in(syntax.span(expression)).size() == 1) return false;
  return !constant.empty() && (constant.size() < syntax.text(expression).size() || syntax.has_name(expression));
}

/// A fault in a loop's control needs a branch that some trips take, and no constant gives that.
void add_counter_tests(Edits &edits, const Syntax &syntax, const Expr *condition) {
  const auto *branch = dyn_cast_or_null<IfStmt>(syntax.parent(condition));
  if (!branch || branch->getCond() != condition || syntax.words_in(syntax.span(condition)).size() <= 3) return;
  for (const Stmt *outer = branch; outer; outer = syntax.parent(outer)) {
    const auto *loop = dyn_cast<ForStmt>(outer);
    const auto *start = loop ? dyn_cast_or_null<DeclStmt>(loop->getInit()) : nullptr;
    if (const auto *counter = start ? dyn_cast<VarDecl>(*start->decl_begin()) : nullptr)
      for (const char *test : {" == 0", " == 1"})
        edits.push_back(syntax.span(condition).becomes(counter->getNameAsString() + test));
  }
}

} // namespace

Edits flatten_initialisers(const Syntax &syntax) {
  Edits edits;
  for (const DeclStmt *declaration : syntax.all<DeclStmt>()) {
    for (const Decl *one : declaration->decls()) {
      const auto *variable = dyn_cast<VarDecl>(one);
      if (!variable || !variable->hasInit() || !syntax.has_name(variable->getInit())) continue;
      const bool is_aggregate = variable->getType()->isArrayType() || variable->getType()->isRecordType();
      const std::string constant = is_aggregate ? "{0}" : syntax.constant(variable->getType(), 1);
      if (!constant.empty()) edits.push_back(syntax.span(variable->getInit()).becomes(constant));
    }
  }
  return edits;
}

Edits simplify_expressions(const Syntax &syntax) {
  Edits edits;
  for (const Expr *expression : syntax.all<Expr>()) {
    const Span span = syntax.span(expression);
    if (!span || isa<ImplicitCastExpr, ConstantExpr, DesignatedInitExpr, InitListExpr>(expression)) continue;
    if (const auto *update = dyn_cast<CompoundAssignOperator>(expression))
      edits.push_back(syntax.span(update->getOperatorLoc()).becomes("="));
    if (const auto *assignment = dyn_cast<BinaryOperator>(expression);
        assignment && assignment->isAssignmentOp() && syntax.is_statement(expression)) {
      if (assignment->getRHS()->HasSideEffects(syntax.context))
        edits.push_back(span.becomes(syntax.text(assignment->getRHS())));
      continue;
    }
    if (syntax.is_read(expression) && !syntax.is_statement(expression))
      for (const int value : {0, 1})
        if (std::string constant = syntax.constant(expression->getType(), value);
            is_simpler(syntax, constant, expression))
          edits.push_back(span.becomes(std::move(constant)));
    add_counter_tests(edits, syntax, expression);
    add_parts(edits, syntax, expression, expression, 1);
  }
  return edits;
}

} // namespace runnel::simplify
