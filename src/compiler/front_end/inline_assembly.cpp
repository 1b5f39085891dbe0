#include "compiler/front_end/inline_assembly.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/StringSaver.h>

namespace runnel::compiler {
namespace {

namespace tok = clang::tok;

/// Clang would read the `l` of `%laneid` as a modifier.
std::string with_registers_escaped(llvm::StringRef text) {
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    escaped += text[at];
    if (text[at] != '%' || at + 1 == text.size()) continue;
    if (text[at + 1] == '%' || llvm::isAlpha(text[at + 1])) escaped += '%';
    at += text[at + 1] == '%';
  }
  return escaped;
}

} // namespace

void InlineAssembly::adapt(clang::Token &token) {
  if (token.is(tok::kw_asm)) {
    inside_ = true;
    brackets_ = colons_ = 0;
  }
  if (!inside_) return;
  if (token.is(tok::l_paren)) ++brackets_;
  if (token.is(tok::r_paren) && brackets_ > 0) inside_ = --brackets_ > 0;
  if (brackets_ != 1) return;
  colons_ += token.is(tok::colon) + 2 * token.is(tok::coloncolon);
  if (token.is(tok::string_literal) && colons_ < 3) adapt_string(token);
}

void InlineAssembly::adapt_string(clang::Token &token) const {
  std::string text = preprocessor_.getSpelling(token);
  if (colons_ == 0)
    text = with_registers_escaped(text);
  else // The device picks the register's class again, from the operand's type.
    std::ranges::replace_if(text, [](char letter) { return llvm::StringRef("chlfd").contains(letter); }, 'r');
  const llvm::StringRef kept = llvm::StringSaver(preprocessor_.getPreprocessorAllocator()).save(text);
  token.setLiteralData(kept.begin());
  token.setLength(kept.size());
  token.clearFlag(clang::Token::NeedsCleaning);
}

} // namespace runnel::compiler
