#include "simplify/passes.h"

#include <set>

namespace runnel::simplify {
namespace {

using namespace clang;

/// Gives a function's text with other names for those of its variables that the caller has too.
class Renamer {
public:
  Renamer(const Syntax &syntax, const FunctionDecl *callee, const Stmt *caller) : syntax_(syntax) {
    std::set<std::string, std::less<>> taken;
    for (const FunctionDecl *function : syntax.functions)
      if (function->getBody() == caller)
        for (const Word &word : syntax.words_in(syntax.span(function->getSourceRange()))) taken.emplace(word.text);
    std::set<std::string> own(taken.begin(), taken.end());
    for (const Word &word : syntax.words_in(syntax.span(callee->getSourceRange()))) own.emplace(word.text);
    const auto rename = [&](const Decl *declaration) {
      const auto *variable = dyn_cast<VarDecl>(declaration);
      if (!variable || !taken.contains(std::string_view(variable->getName()))) return;
      std::string name = variable->getNameAsString();
      for (int number = 2; !own.insert(name).second; ++number)
        name = variable->getNameAsString() + std::to_string(number);
      renamings_.push_back(syntax.span(variable->getLocation()).to(name));
      for (const Expr *use : syntax.uses(variable)) renamings_.push_back(syntax.span(use).to(name));
    };
    std::ranges::for_each(callee->parameters(), rename);
    for (const DeclStmt *declaration : syntax.all<DeclStmt>())
      if (syntax.span(callee->getBody()).holds(syntax.span(declaration)))
        std::ranges::for_each(declaration->decls(), rename);
  }

  std::string text(Span span) const {
    std::vector<Replacement> within;
    for (const auto &[begin, end, name] : renamings_)
      if (span.holds({begin, end})) within.push_back({begin - span.begin, end - span.begin, name});
    return with_replacements(syntax_.text(span), within);
  }

private:
  const Syntax &syntax_;
  std::vector<Replacement> renamings_;
};

/// The callee's code goes before the statement that holds the call, and its last `return` in the call's place.
std::optional<Edit> inlined(const Syntax &syntax, const CallExpr *call, const FunctionDecl *callee) {
  const auto *body = cast<CompoundStmt>(callee->getBody());
  const Span inside = syntax.span(body);
  const auto *last = dyn_cast_or_null<ReturnStmt>(body->body_back());
  const Stmt *statement = call;
  while (syntax.parent(statement) && !isa<CompoundStmt>(syntax.parent(statement)) &&
         !(isa<Expr>(statement) && syntax.is_statement(cast<Expr>(statement))))
    statement = syntax.parent(statement);
  const Stmt *caller = statement;
  while (syntax.parent(caller)) caller = syntax.parent(caller);
  const Span place = syntax.statement(statement), own = syntax.span(call);
  if (!inside || !place.holds(own) || (last && !syntax.span(last)) || call->getNumArgs() != callee->getNumParams() ||
      std::ranges::count(syntax.words_in(inside), "return", &Word::text) != (last != nullptr))
    return std::nullopt;

  const Renamer renamer(syntax, callee, caller);
  std::string text;
  for (unsigned index = 0; index < call->getNumArgs(); ++index) {
    const ParmVarDecl *parameter = callee->getParamDecl(index);
    Span declaration = syntax.span(parameter->getSourceRange());
    for (Word word; word = syntax.word_before(declaration.begin), word.span && word.text != "," && word.text != "(";)
      declaration.begin = word.span.begin;
    text += renamer.text(declaration) + " = " + syntax.text(call->getArg(index)) + ';';
  }
  text += renamer.text({inside.begin + 1, last ? syntax.span(last).begin : inside.end - 1});
  if (last && last->getRetValue())
    text += syntax.text({place.begin, own.begin}) + '(' + renamer.text(syntax.span(last->getRetValue())) + ')' +
            syntax.text({own.end, place.end});
  Edit edit = place.becomes(isa_and_present<CompoundStmt>(syntax.parent(statement)) ? text : '{' + text + '}');
  edit.replacements.push_back(syntax.span(callee->getSourceRange()).to(""));
  return edit;
}

const VarDecl *variable_in(const Expr *expression) {
  const auto *name = dyn_cast<DeclRefExpr>(expression);
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

const BinaryOperator *assignment_to(const VarDecl *variable, const Stmt *statement) {
  const auto *assignment = dyn_cast<BinaryOperator>(statement);
  return assignment && assignment->getOpcode() == BO_Assign && variable_in(assignment->getLHS()) == variable
             ? assignment
             : nullptr;
}

/// For a variable that is only read: once, or with a value that is no longer than a name.
void add_substitution(Edits &edits, const Syntax &syntax, const DeclStmt *declaration, const VarDecl *variable) {
  const auto uses = syntax.uses(variable);
  const Expr *value = variable->getInit();
  if (!value || uses.empty() || !syntax.span(value) || isa<InitListExpr>(value)) return;
  if (uses.size() > 1 && syntax.words_in(syntax.span(value)).size() > 2 && syntax.has_name(value)) return;
  if (!std::ranges::all_of(uses, [&](const Expr *use) { return syntax.is_read(use); })) return;
  const bool converts = !ASTContext::hasSameUnqualifiedType(value->IgnoreImplicit()->getType(), variable->getType());
  for (const bool casts : {false, true}) {
    if (casts && (!converts || variable->getType()->isPointerType())) break;
    Edit &edit = edits.emplace_back();
    if (declaration->isSingleDecl() && isa<CompoundStmt>(syntax.parent(declaration)))
      edit = syntax.statement(declaration).becomes("");
    for (const Expr *use : uses)
      edit.replacements.push_back(
          syntax.span(use).to(casts ? "((" + syntax.name_of(variable->getType()) + ")(" + syntax.text(value) + "))"
                                    : syntax.in_place_of(use, value)));
  }
}

/// `x = a; x = f(x);` becomes `x = f(a);`, and `x = a; g(x);` becomes `g(a);`. The first may be a declaration.
void add_merger(Edits &edits, const Syntax &syntax, const Stmt *first, const VarDecl *variable, const Expr *value) {
  const auto *block = dyn_cast_or_null<CompoundStmt>(syntax.parent(first));
  if (!block || (value && (!syntax.span(value) || isa<InitListExpr>(value)))) return;
  for (const Stmt *next : llvm::make_range(llvm::find(block->body(), first) + 1, block->body_end())) {
    std::vector<const Expr *> uses;
    std::ranges::copy_if(syntax.uses(variable), std::back_inserter(uses),
                         [&](const Expr *use) { return syntax.span(next).holds(syntax.span(use)); });
    if (uses.empty()) continue;
    const BinaryOperator *assignment = assignment_to(variable, next);
    if (assignment) std::erase(uses, assignment->getLHS());
    if (uses.size() > (value != nullptr) || (!uses.empty() && !syntax.is_read(uses[0]))) return;
    Edit edit = syntax.statement(first).becomes("");
    if (!uses.empty()) edit.replacements.push_back(syntax.span(uses[0]).to(syntax.in_place_of(uses[0], value)));
    if (isa<DeclStmt>(first)) {
      if (!assignment) return;
      const Span typed{syntax.span(first).begin, syntax.span(variable->getLocation()).end};
      edit.replacements.push_back(syntax.span(assignment->getLHS()).to(syntax.text(typed)));
    }
    return edits.push_back(std::move(edit));
  }
}

} // namespace

Edits inline_calls(const Syntax &syntax) {
  Edits edits;
  for (const CallExpr *call : syntax.all<CallExpr>()) {
    const FunctionDecl *callee = call->getDirectCallee() ? call->getDirectCallee()->getDefinition() : nullptr;
    if (!callee || !std::ranges::count(syntax.functions, callee) || syntax.uses(callee).size() != 1) continue;
    if (auto edit = inlined(syntax, call, callee)) edits.push_back(std::move(*edit));
  }
  return edits;
}

Edits inline_variables(const Syntax &syntax) {
  Edits edits;
  for (const Stmt *node : syntax.all<Stmt>()) {
    if (const auto *assignment = dyn_cast<BinaryOperator>(node); assignment && assignment->getOpcode() == BO_Assign)
      if (const VarDecl *variable = variable_in(assignment->getLHS()))
        add_merger(edits, syntax, node, variable, assignment->getRHS());
    const auto *declaration = dyn_cast<DeclStmt>(node);
    if (!declaration) continue;
    for (const Decl *one : declaration->decls()) {
      const auto *variable = dyn_cast<VarDecl>(one);
      if (!variable) continue;
      add_substitution(edits, syntax, declaration, variable);
      if (declaration->isSingleDecl()) add_merger(edits, syntax, node, variable, variable->getInit());
    }
  }
  return edits;
}

} // namespace runnel::simplify
