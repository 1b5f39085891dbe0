#pragma once

namespace clang {
class Preprocessor;
} // namespace clang

namespace runnel::compiler {

/// Watches tokens on their way to the parser. It enforces the limits on nesting before Clang recurses, refuses
/// inline assembly and the reserved types that Clang would accept, and makes LL literals 64 bits wide.
void guard_source(clang::Preprocessor &preprocessor, bool allow_assembly);

} // namespace runnel::compiler
