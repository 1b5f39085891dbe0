// Host code passes through. These are the few changes made to it, none of which moves a line.
#pragma once

#include "brook/compiler/lexer.h"

#include <functional>

namespace runnel::brcc {

struct Edit {
  size_t begin, end;
  std::string text;
};

/// The source from `begin` to `end`, with those edits that lie inside. Line ends that an edit covers are kept.
std::string edited(const Source &source, std::vector<Edit> edits, size_t begin, size_t end);

struct HostCode {
  std::vector<Edit> edits;
  /// Where the heads of the functions that other files can call begin and end.
  std::vector<std::pair<size_t, size_t>> heads;
  bool uses_fixed = false;
};

/// `tokens` are those of one file that are neither directives nor kernels.
HostCode rewrite_host_code(const Tokens &tokens, const std::function<bool(std::string_view)> &is_kernel,
                           Diagnostics &diagnostics);

} // namespace runnel::brcc
