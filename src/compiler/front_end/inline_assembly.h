#pragma once

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace runnel::compiler {

/// Rewrites the tokens of inline PTX, as NVIDIA's compilers take it, into what Clang takes for spir64.
class InlineAssembly {
public:
  explicit InlineAssembly(clang::Preprocessor &preprocessor) : preprocessor_(preprocessor) {}

  /// To be called with each token before the parser sees it.
  void adapt(clang::Token &token);

private:
  void adapt_string(clang::Token &token) const;

  clang::Preprocessor &preprocessor_;
  bool inside_ = false;
  unsigned brackets_ = 0;
  unsigned colons_ = 0;
};

} // namespace runnel::compiler
