#include "simplify/passes.h"

#include <map>
#include <set>

namespace runnel::simplify {
namespace {

using namespace clang;

/// The text of a declaration at file scope, which may declare several names.
struct Item {
  Span span;
  std::vector<std::string> names;
};

void add_names(std::vector<std::string> &names, const Decl *declaration) {
  if (const auto *named = dyn_cast<NamedDecl>(declaration); named && !isa<FieldDecl>(named))
    names.push_back(named->getNameAsString());
  if (const auto *tag = dyn_cast<TagDecl>(declaration))
    for (const Decl *inner : tag->decls()) add_names(names, inner);
}

/// In the order of the source.
std::vector<Item> items_of(const Syntax &syntax) {
  std::vector<Item> items;
  for (const Decl *declaration : llvm::reverse(syntax.declarations)) {
    Span span = syntax.span(declaration->getSourceRange());
    if (!span) continue;
    // Clang's range may lack attributes and qualifiers at either end.
    for (Word word; word = syntax.word_before(span.begin),
                    word.span && !word.in_directive && word.text != ";" && word.text != "}";)
      span.begin = word.span.begin;
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || !function->doesThisDeclarationHaveABody())
      while (syntax.source[span.end - 1] != ';' && syntax.word_after(span.end).span)
        span.end = syntax.word_after(span.end).span.end;
    if (items.empty() || items.back().span.end <= span.begin) items.push_back({span});
    items.back().span = {std::min(items.back().span.begin, span.begin), std::max(items.back().span.end, span.end)};
    add_names(items.back().names, declaration);
  }
  return items;
}

/// Text after the item may rely on those.
bool is_branch_or_definition(const Word &word) {
  return word.in_directive && (word.text == "endif" || word.text == "else" || word.text == "define");
}

Edit without_parameter(const Syntax &syntax, const FunctionDecl *function, unsigned index) {
  Edit edit;
  for (const FunctionDecl *declaration : function->redecls()) {
    if (index >= declaration->getNumParams()) continue;
    Span span = syntax.span(declaration->getParamDecl(index)->getSourceRange());
    for (Word word; span && (word = syntax.word_before(span.begin), word.span && word.text != "," && word.text != "(");)
      span.begin = word.span.begin;
    edit.replacements.push_back(syntax.with_comma(span).to(declaration->getNumParams() == 1 ? "void" : ""));
  }
  for (const CallExpr *call : syntax.all<CallExpr>())
    if (declaresSameEntity(call->getDirectCallee(), function) && index < call->getNumArgs())
      edit.replacements.push_back(syntax.with_comma(syntax.span(call->getArg(index))).to(""));
  if (function == syntax.kernel) edit.dropped_argument = index;
  return edit;
}

/// One of `int a, b;` goes with its comma, and a lone one with its type.
Span declarator_of(const Syntax &syntax, const FieldDecl *field) {
  const Span whole = syntax.span(field->getSourceRange());
  const Span own{syntax.span(field->getLocation()).begin, whole.end};
  if (const Span listed = syntax.with_comma(own); listed != own) return listed;
  return syntax.with_semicolon(whole);
}

Edit without_field(const Syntax &syntax, const FieldDecl *field) {
  Edit edit = declarator_of(syntax, field).becomes("");
  for (const InitListExpr *list : syntax.all<InitListExpr>()) {
    if (!declaresSameEntity(list->getType()->getAsRecordDecl(), field->getParent())) continue;
    unsigned place = 0;
    for (const Stmt *element : syntax.children(list)) {
      if (const auto *named = dyn_cast<DesignatedInitExpr>(element))
        if (const auto &first = named->designators()[0]; first.isFieldDesignator() && first.getFieldDecl())
          place = first.getFieldDecl()->getFieldIndex();
      if (place++ == field->getFieldIndex()) {
        const Span span = syntax.span(element);
        edit.replacements.push_back(syntax.with_comma(span).to(syntax.with_comma(span) == span ? "0" : ""));
      }
    }
  }
  return edit;
}

Edit spelt_out(const Syntax &syntax, const TypedefDecl *alias) {
  const Span declaration = syntax.with_semicolon(syntax.span(alias->getSourceRange()));
  Edit edit = declaration.becomes("");
  for (const Word &word : syntax.words_in({declaration.end, syntax.source.size()}))
    if (word.text == std::string_view(alias->getName()))
      edit.replacements.push_back(word.span.to(syntax.name_of(alias->getUnderlyingType())));
  return edit;
}

} // namespace

/// It goes by names in the text, which also covers macros and the branches that another driver would take.
std::string without_unreachable(const Syntax &syntax) {
  if (!syntax.kernel) return std::string(syntax.source);
  const std::vector<Item> items = items_of(syntax);
  std::multimap<std::string_view, const Item *> unreached;
  std::vector<Span> pending{syntax.span(syntax.kernel->getLocation())};
  uint64_t done = 0;
  for (const Item &item : items) {
    for (const std::string &name : item.names) unreached.emplace(name, &item);
    pending.push_back({std::exchange(done, item.span.end), item.span.begin});
  }
  pending.push_back({done, syntax.source.size()});
  std::set<const Item *> reached;
  while (!pending.empty()) {
    const Span span = pending.back();
    pending.pop_back();
    for (const Word &word : syntax.words_in(span))
      while (const auto found = unreached.extract(word.text))
        if (reached.insert(found.mapped()).second) pending.push_back(found.mapped()->span);
  }
  std::vector<Replacement> deletions;
  for (const Item &item : items)
    if (!reached.contains(&item) && std::ranges::none_of(syntax.words_in(item.span), is_branch_or_definition))
      deletions.push_back(item.span.to(""));
  return with_replacements(syntax.source, deletions);
}

Edits delete_declarations(const Syntax &syntax) {
  Edits edits;
  for (const Item &item : items_of(syntax))
    if (!syntax.kernel || !item.span.holds(syntax.span(syntax.kernel->getBody())))
      edits.push_back(item.span.becomes(""));
  std::ranges::reverse(edits);
  return edits;
}

Edits delete_parameters(const Syntax &syntax) {
  Edits edits;
  for (const FunctionDecl *function : syntax.functions)
    for (unsigned index = function->getNumParams(); index-- > 0;)
      if (syntax.uses(function->getParamDecl(index)).empty())
        edits.push_back(without_parameter(syntax, function, index));
  return edits;
}

Edits delete_elements(const Syntax &syntax) {
  Edits edits;
  for (const InitListExpr *list : syntax.all<InitListExpr>()) {
    const std::vector<const Stmt *> elements = syntax.children(list);
    if (list->getType()->isVectorType() || elements.size() < 2) continue;
    for (const Stmt *element : llvm::reverse(elements))
      edits.push_back(syntax.with_comma(syntax.span(element)).becomes(""));
  }
  return edits;
}

Edits simplify_types(const Syntax &syntax) {
  Edits edits;
  for (const Decl *declaration : syntax.declarations) {
    if (const auto *record = dyn_cast<RecordDecl>(declaration); record && record->getNumFields() > 1)
      for (const FieldDecl *field : record->fields())
        if (syntax.uses(field).empty()) edits.push_back(without_field(syntax, field));
    const auto *alias = dyn_cast<TypedefDecl>(declaration);
    if (alias && (alias->getUnderlyingType()->isBuiltinType() || alias->getUnderlyingType()->isVectorType()))
      edits.push_back(spelt_out(syntax, alias));
  }
  return edits;
}

} // namespace runnel::simplify
