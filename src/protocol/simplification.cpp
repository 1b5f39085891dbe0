#include "protocol/simplification.h"

#include <map>

namespace runnel::simplify {

std::string with_replacements(std::string_view text, const std::vector<Replacement> &replacements) {
  std::multimap<uint64_t, const Replacement *> in_order;
  for (const Replacement &replacement : replacements) in_order.emplace(replacement.begin, &replacement);
  std::string result;
  size_t done = 0;
  for (const auto &[begin, replacement] : in_order) {
    if (begin < done) continue;
    result.append(text.substr(done, begin - done)).append(replacement->text);
    done = replacement->end;
  }
  return result.append(text.substr(done));
}

} // namespace runnel::simplify
