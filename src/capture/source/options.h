#pragma once

#include <string>
#include <vector>

namespace runnel::capture {

/// Build options, sorted by what they do.
struct BuildOptions {
  struct Definition {
    bool defines;     ///< -D, and not -U.
    std::string text; ///< NAME or NAME=VALUE.
    /// What would follow #define or #undef.
    std::string as_directive() const;
  };
  std::vector<Definition> definitions;
  std::vector<std::string> folders, forced_files, others;

  /// Options that cannot be split into words count as none: no driver would take them.
  explicit BuildOptions(const std::string &text);
};

} // namespace runnel::capture
