#include "simplify/passes.h"

namespace runnel::simplify {
namespace {

using namespace clang;

/// Whether the source would no longer build without it.
bool is_needed(const Syntax &syntax, const Stmt *statement) {
  if (const auto *declaration = dyn_cast<DeclStmt>(statement))
    return std::ranges::any_of(declaration->decls(),
                               [&](const Decl *one) { return !isa<VarDecl>(one) || !syntax.uses(one).empty(); });
  const auto *block = dyn_cast<CompoundStmt>(syntax.parent(statement));
  const auto *exit = dyn_cast<ReturnStmt>(statement);
  return exit && exit->getRetValue() && block && !syntax.parent(block) && block->body_back() == exit;
}

/// What may stand in the place of a statement.
std::vector<std::string> bodies_of(const Syntax &syntax, const Stmt *node) {
  const auto text = [&](const Stmt *part) { return syntax.text(syntax.statement(part)); };
  if (const auto *branch = dyn_cast<IfStmt>(node)) {
    if (!branch->getElse()) return {text(branch->getThen())};
    return {text(branch->getThen()), text(branch->getElse())};
  }
  if (const auto *loop = dyn_cast<ForStmt>(node)) return {'{' + text(loop->getInit()) + text(loop->getBody()) + '}'};
  if (const auto *loop = dyn_cast<WhileStmt>(node)) return {text(loop->getBody())};
  if (const auto *loop = dyn_cast<DoStmt>(node)) return {text(loop->getBody())};
  if (const auto *label = dyn_cast<LabelStmt>(node)) return {text(label->getSubStmt())};
  if (const auto *label = dyn_cast<SwitchCase>(node)) return {text(label->getSubStmt())};
  std::vector<std::string> bodies;
  if (const auto *choice = dyn_cast<SwitchStmt>(node))
    for (const SwitchCase *label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
      bodies.push_back(text(label->getSubStmt()));
  const auto *block = dyn_cast<CompoundStmt>(node);
  const Span span = block && syntax.parent(block) ? syntax.span(block) : Span{};
  if (span && (block->size() == 1 || isa<CompoundStmt>(syntax.parent(block))))
    bodies.push_back(syntax.text({span.begin + 1, span.end - 1}));
  return bodies;
}

} // namespace

Edits empty_bodies(const Syntax &syntax) {
  Edits edits;
  for (const FunctionDecl *function : syntax.functions) {
    const Span body = syntax.span(function->getBody());
    const QualType type = function->getReturnType();
    const size_t words = syntax.words_in(body).size();
    if (function == syntax.kernel || words <= (type->isVoidType() ? 2 : 12)) continue;
    if (type->isVoidType()) edits.push_back(body.becomes("{}"));
    const auto *same = llvm::find_if(function->parameters(), [&](const ParmVarDecl *parameter) {
      return ASTContext::hasSameUnqualifiedType(parameter->getType(), type);
    });
    const std::string result = same != function->param_end() ? (*same)->getNameAsString() : syntax.constant(type, 1);
    if (!result.empty()) edits.push_back(body.becomes("{ return " + result + "; }"));
  }
  return edits;
}

Edits delete_statements(const Syntax &syntax) {
  Edits edits;
  for (const Stmt *node : syntax.all<Stmt>()) {
    const Stmt *parent = syntax.parent(node);
    if (isa_and_present<CompoundStmt>(parent) && !is_needed(syntax, node))
      edits.push_back(syntax.statement(node).becomes(""));
    if (const auto *branch = dyn_cast_or_null<IfStmt>(parent); branch && node == branch->getElse())
      edits.push_back(syntax.with_semicolon(syntax.span({branch->getElseLoc(), node->getEndLoc()})).becomes(""));
  }
  return edits;
}

Edits delete_unused_variables(const Syntax &syntax) {
  Edits edits;
  for (const DeclStmt *declaration : syntax.all<DeclStmt>()) {
    if (!isa_and_present<CompoundStmt>(syntax.parent(declaration))) continue;
    if (!is_needed(syntax, declaration)) {
      edits.push_back(syntax.statement(declaration).becomes(""));
      continue;
    }
    for (const Decl *one : declaration->decls()) {
      if (!isa<VarDecl>(one) || !syntax.uses(one).empty()) continue;
      Span own = syntax.span({one->getLocation(), one->getEndLoc()});
      while (syntax.word_before(own.begin).text == "*") own.begin = syntax.word_before(own.begin).span.begin;
      edits.push_back(syntax.with_comma(own).becomes(""));
    }
  }
  return edits;
}

Edits lift_bodies(const Syntax &syntax) {
  Edits edits;
  for (const Stmt *node : syntax.all<Stmt>())
    for (std::string &body : bodies_of(syntax, node)) edits.push_back(syntax.statement(node).becomes(std::move(body)));
  return edits;
}

} // namespace runnel::simplify
