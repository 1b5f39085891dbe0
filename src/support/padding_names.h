#pragma once

#include <algorithm>
#include <cctype>
#include <string>

namespace runnel {

/// Whether a struct's member is called as programs call the padding that they spell out.
inline bool is_name_of_padding(std::string name) {
  for (char &c : name) c = std::tolower(static_cast<unsigned char>(c));
  constexpr const char *words[] = {"pad", "unused", "reserved", "dummy", "spare", "filler", "align"};
  return name.starts_with('_') ||
         std::ranges::any_of(words, [&](const char *word) { return name.find(word) != name.npos; });
}

} // namespace runnel
