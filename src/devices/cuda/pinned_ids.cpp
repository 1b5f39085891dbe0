#include "devices/cuda/pinned_ids.h"

#include <fmt/format.h>

#include <ranges>

namespace runnel::cuda {

std::string with_pinned_ids(std::string_view ptx) {
  constexpr std::string_view move = "\tmov.u32 \t";
  std::string text;
  for (const auto part : std::views::split(ptx, '\n')) {
    const std::string_view line(part.begin(), part.end());
    text.append(line).push_back('\n');
    const size_t comma = line.find(", ");
    if (!line.starts_with(move) || comma == std::string_view::npos) continue;
    const std::string_view result = line.substr(move.size(), comma - move.size()), source = line.substr(comma + 2);
    if (source.starts_with("%tid.") || source.starts_with("%ctaid."))
      text += fmt::format("\t{{ .reg .b32 %zero; mov.u32 %zero, %smid; shr.u32 %zero, %zero, 31; "
                          "or.b32 {0}, {0}, %zero; }}\n",
                          result);
  }
  return text;
}

} // namespace runnel::cuda
