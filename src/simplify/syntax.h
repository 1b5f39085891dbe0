#pragma once

#include "protocol/simplification.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

#include <span>

namespace runnel::simplify {

/// Bytes of the source. All zeros for what has no text of its own.
struct Span {
  uint64_t begin = 0, end = 0;

  explicit operator bool() const { return end > begin; }
  bool operator==(const Span &) const = default;
  bool holds(Span inner) const { return inner && begin <= inner.begin && inner.end <= end; }
  Replacement to(std::string text) const { return {begin, end, std::move(text)}; }
  Edit becomes(std::string text) const { return {{to(std::move(text))}}; }
};

/// A token as it is written, before the preprocessor.
struct Word {
  std::string_view text;
  Span span;
  bool in_directive = false;
};

/// Clang's tree of a source, tied to its text.
class Syntax {
public:
  Syntax(clang::ASTContext &context, const std::string &kernel_name);

  std::string text(Span span) const { return std::string(source.substr(span.begin, span.end - span.begin)); }
  std::string text(const clang::Stmt *node) const { return text(span(node)); }
  Span span(clang::SourceRange range) const;
  Span span(const clang::Stmt *node) const { return node ? span(node->getSourceRange()) : Span{}; }
  Span with_semicolon(Span span) const;
  Span statement(const clang::Stmt *node) const { return with_semicolon(span(node)); }
  /// An item of a list, and the comma after it, or else the one before.
  Span with_comma(Span item) const;

  std::span<const Word> words_in(Span span) const;
  /// Both are empty at an end of the source.
  Word word_before(uint64_t offset) const;
  Word word_after(uint64_t offset) const;

  /// Null for a function's body, and for an initialiser at file scope.
  const clang::Stmt *parent(const clang::Stmt *node) const { return parents_.lookup(node); }
  /// Without those that the compiler added.
  std::vector<const clang::Stmt *> children(const clang::Stmt *node) const;
  std::span<const clang::Expr *const> uses(const clang::Decl *declaration) const;
  /// Whether it stands for a value, and is not the target of an assignment or the like.
  bool is_read(const clang::Expr *expression) const;
  /// Whether a variable, a function or an enumerator is in it.
  bool has_name(const clang::Stmt *node) const;
  bool is_statement(const clang::Expr *expression) const;

  /// Without qualifiers or an address space.
  std::string name_of(clang::QualType type) const;
  /// Empty for a type that has no such constant.
  std::string constant(clang::QualType type, int value) const;
  /// Its text, in parentheses unless it binds at least as tightly as what it replaces must.
  std::string in_place_of(const clang::Expr *replaced, const clang::Expr *expression) const;

  template <class Node> std::vector<const Node *> all() const {
    std::vector<const Node *> found;
    for (const clang::Stmt *node : nodes_)
      if (const auto *wanted = llvm::dyn_cast<Node>(node)) found.push_back(wanted);
    return found;
  }

  clang::ASTContext &context;
  std::string_view source;
  std::vector<Word> words;
  std::vector<Span> comments, directives;
  std::vector<const clang::Decl *> declarations;      ///< At file scope, the last first.
  std::vector<const clang::FunctionDecl *> functions; ///< Those with bodies, the last first.
  const clang::FunctionDecl *kernel = nullptr;

private:
  void read_words();
  void visit(const clang::Stmt *node, const clang::Stmt *parent);
  std::vector<Word>::const_iterator first_word_from(uint64_t offset) const;

  std::vector<const clang::Stmt *> nodes_; ///< A whole before its parts, and those from last to first.
  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> parents_;
  llvm::DenseMap<const clang::Decl *, std::vector<const clang::Expr *>> uses_;
};

} // namespace runnel::simplify
