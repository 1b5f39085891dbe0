#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace llvm {
class Module;
class Value;
} // namespace llvm

/// Some errors show only once a program is linked, when its source is gone. So the front end leaves the place in the
/// source on each call and symbol that such an error could be about.
namespace runnel::compiler {

struct SourceSite {
  std::string place;   ///< file:line:column
  std::string excerpt; ///< The line, and a caret under it.

  static SourceSite in(std::string_view text, size_t offset, std::string_view file, unsigned line);
};

/// Finds where the function `user` names `used`, or else where that is declared. Both are symbols' names.
using FindSite = std::function<SourceSite(std::string_view user, std::string_view used)>;
void record_source_sites(llvm::Module &module, const FindSite &find);
/// For a program that has passed its checks. Moving a line then leaves its native code in the cache valid.
void forget_source_sites(llvm::Module &module);

/// A log entry in Clang's form about an instruction or a symbol.
std::string error_at(const llvm::Value &subject, std::string_view message);

} // namespace runnel::compiler
