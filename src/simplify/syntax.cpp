#include "simplify/syntax.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/core.h>

namespace runnel::simplify {

using namespace clang;

Syntax::Syntax(ASTContext &tree, const std::string &kernel_name)
    : context(tree), source(tree.getSourceManager().getBufferData(tree.getSourceManager().getMainFileID())) {
  read_words();
  for (const Decl *declaration : context.getTranslationUnitDecl()->decls())
    if (!declaration->isImplicit() && context.getSourceManager().isWrittenInMainFile(
                                          context.getSourceManager().getExpansionLoc(declaration->getLocation())))
      declarations.push_back(declaration);
  std::ranges::reverse(declarations);
  for (const Decl *declaration : declarations) {
    if (const auto *variable = dyn_cast<VarDecl>(declaration); variable && variable->hasInit())
      visit(variable->getInit(), nullptr);
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || !function->doesThisDeclarationHaveABody()) continue;
    functions.push_back(function);
    if (function->getName() == kernel_name) kernel = function;
    visit(function->getBody(), nullptr);
  }
}

void Syntax::read_words() {
  const SourceManager &sources = context.getSourceManager();
  Lexer lexer(sources.getMainFileID(), sources.getBufferOrFake(sources.getMainFileID()), sources,
              context.getLangOpts());
  lexer.SetCommentRetentionState(true);
  bool in_directive = false;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    const uint64_t begin = sources.getFileOffset(token.getLocation());
    const Span place{begin, begin + token.getLength()};
    if (token.isAtStartOfLine()) in_directive = token.is(tok::hash);
    if (token.isAtStartOfLine() && in_directive) directives.push_back(place);
    if (in_directive) directives.back().end = place.end;
    if (token.is(tok::comment))
      comments.push_back(place);
    else
      words.push_back({source.substr(begin, token.getLength()), place, in_directive});
  }
}

std::vector<const Stmt *> Syntax::children(const Stmt *node) const {
  if (const auto *list = dyn_cast<InitListExpr>(node); list && list->getSyntacticForm())
    node = list->getSyntacticForm();
  std::vector<const Stmt *> found;
  for (const Stmt *child : node->children())
    if (child && !isa<ImplicitValueInitExpr>(child)) found.push_back(child);
  return found;
}

void Syntax::visit(const Stmt *node, const Stmt *parent) {
  if (!parents_.try_emplace(node, parent).second) return;
  nodes_.push_back(node);
  if (const auto *name = dyn_cast<DeclRefExpr>(node)) uses_[name->getDecl()->getCanonicalDecl()].push_back(name);
  if (const auto *member = dyn_cast<MemberExpr>(node)) uses_[member->getMemberDecl()].push_back(member);
  const std::vector<const Stmt *> parts = children(node);
  for (const Stmt *part : llvm::reverse(parts)) visit(part, node);
}

std::span<const Expr *const> Syntax::uses(const Decl *declaration) const {
  const auto found = uses_.find(declaration->getCanonicalDecl());
  return found == uses_.end() ? std::span<const Expr *const>() : found->second;
}

std::vector<Word>::const_iterator Syntax::first_word_from(uint64_t offset) const {
  return std::ranges::lower_bound(words, offset, {}, [](const Word &word) { return word.span.begin; });
}

std::span<const Word> Syntax::words_in(Span span) const {
  return {first_word_from(span.begin), first_word_from(std::max(span.begin, span.end))};
}

Word Syntax::word_before(uint64_t offset) const {
  const auto next = first_word_from(offset);
  return next == words.begin() ? Word{} : next[-1];
}

Word Syntax::word_after(uint64_t offset) const {
  const auto next = first_word_from(offset);
  return next == words.end() ? Word{} : *next;
}

Span Syntax::span(SourceRange range) const {
  const SourceManager &sources = context.getSourceManager();
  if (range.isInvalid()) return {};
  const CharSourceRange written =
      Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources, context.getLangOpts());
  if (written.isInvalid() || !sources.isWrittenInMainFile(written.getBegin())) return {};
  Span found{sources.getFileOffset(written.getBegin()), sources.getFileOffset(written.getEnd())};
  // Clang leaves out the last parenthesis of (float4)(x).
  int open = 0;
  for (const Word &word : words_in(found)) open += (word.text == "(") - (word.text == ")");
  for (; open > 0 && word_after(found.end).text == ")"; --open) found.end = word_after(found.end).span.end;
  return found ? found : Span{};
}

Span Syntax::with_semicolon(Span span) const {
  const Word next = word_after(span.end);
  return span && next.text == ";" && source[span.end - 1] != ';' ? Span{span.begin, next.span.end} : span;
}

Span Syntax::with_comma(Span item) const {
  if (!item) return {};
  if (const Word next = word_after(item.end); next.text == ",") return {item.begin, next.span.end};
  const Word previous = word_before(item.begin);
  return previous.text == "," ? Span{previous.span.begin, item.end} : item;
}

bool Syntax::is_read(const Expr *expression) const {
  if (expression->isPRValue()) return true;
  const Stmt *user = parent(expression);
  if (const auto *cast = dyn_cast_or_null<ImplicitCastExpr>(user)) return cast->getCastKind() == CK_LValueToRValue;
  return isa_and_present<ParenExpr, ExtVectorElementExpr, MemberExpr>(user) && is_read(cast<Expr>(user));
}

bool Syntax::has_name(const Stmt *node) const {
  return isa<DeclRefExpr>(node) || std::ranges::any_of(children(node), [&](auto *part) { return has_name(part); });
}

bool Syntax::is_statement(const Expr *expression) const {
  const Stmt *user = parent(expression);
  if (!user || isa<Expr, DeclStmt, ReturnStmt>(user)) return false;
  if (const auto *loop = dyn_cast<ForStmt>(user)) return expression != loop->getCond();
  return word_after(span(expression).end).text == ";";
}

std::string Syntax::name_of(QualType type) const {
  if (const auto *vector = type->getAs<VectorType>())
    return name_of(vector->getElementType()) + std::to_string(vector->getNumElements());
  const QualType plain = type->isBuiltinType() ? type.getCanonicalType() : type;
  std::string name = QualType(plain.getTypePtr(), 0).getAsString(context.getPrintingPolicy());
  if (name.starts_with("unsigned ")) name.replace(0, sizeof "unsigned", "u");
  return name == "signed char" ? "char" : name;
}

std::string Syntax::constant(QualType type, int value) const {
  if (type->isVectorType()) return fmt::format("({})({})", name_of(type), value);
  if (type->isStructureType() && !value) return fmt::format("({}){{0}}", name_of(type));
  if (type->isRealFloatingType()) return fmt::format("{}.0{}", value, context.getTypeSize(type) == 64 ? "" : "f");
  if (!type->isIntegerType()) return "";
  const uint64_t bits = context.getTypeSize(type);
  return fmt::format("{}{}{}", value, bits >= 32 && type->isUnsignedIntegerType() ? "u" : "", bits == 64 ? "L" : "");
}

std::string Syntax::in_place_of(const Expr *replaced, const Expr *expression) const {
  const Stmt *user = parent(replaced);
  while (isa_and_present<ImplicitCastExpr>(user)) user = parent(user);
  const Expr *bare = expression->IgnoreImplicit();
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(user);
  const auto *subscript = dyn_cast_or_null<ArraySubscriptExpr>(user);
  const bool is_enclosed = !isa_and_present<Expr>(user) || isa<ParenExpr, CallExpr, InitListExpr, AsTypeExpr>(user) ||
                           (assignment && assignment->isAssignmentOp()) ||
                           (subscript && span(subscript->getIdx()) == span(replaced));
  const bool is_tight =
      isa<ExtVectorElementExpr, MemberExpr, ArraySubscriptExpr>(user ? user : bare)
          ? !isa<BinaryOperator, ConditionalOperator, UnaryOperator, CastExpr, CompoundLiteralExpr>(bare)
          : !isa<BinaryOperator, ConditionalOperator>(bare);
  // Spaces keep `-` and `-x` from becoming `--x`.
  const bool may_fuse = isa<UnaryOperator>(bare) && isa_and_present<UnaryOperator>(user);
  return fmt::format(fmt::runtime(!is_enclosed && !is_tight ? "({})" : may_fuse ? " {}" : "{}"), text(expression));
}

} // namespace runnel::simplify
