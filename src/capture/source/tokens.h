#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace runnel::capture {

/// A preprocessing token of OpenCL C.
struct Token {
  std::string text;
  size_t begin = 0, end = 0;
  bool spaced = false, starts_line = false;

  bool is_name() const;
  bool operator==(std::string_view other) const { return text == other; }
};
using Tokens = std::vector<Token>;

Tokens tokenise(std::string_view source);
/// With one space wherever the source had any.
std::string spell(const Tokens &tokens);

} // namespace runnel::capture
