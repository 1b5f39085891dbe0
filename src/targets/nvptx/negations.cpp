#include "targets/nvptx/negations.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace runnel::cuda {

std::string without_negations(std::string_view ptx) {
  std::string text;
  for (const StringRef line : split(StringRef(ptx).rtrim('\n'), '\n')) {
    // Only as LLVM lays it out: inline PTX may have several instructions on a line.
    const auto [operation, operands] = line.split(" \t");
    const auto [result, source] = operands.split(';').first.split(", ");
    const bool is_alone = operands.count(';') == 1;
    if (is_alone && (operation == "\tneg.s16" || operation == "\tneg.s32"))
      text += fmt::format("\tnot.b{0} \t{1}, {2};\n\tadd.s{0} \t{1}, {1}, 1;", operation.take_back(2).str(),
                          result.str(), source.str());
    else if (is_alone && operation == "\tabs.s16")
      text += fmt::format("\t{{ .reg .b16 %minus; not.b16 %minus, {1}; add.s16 %minus, %minus, 1; "
                          "max.s16 {0}, {1}, %minus; }}",
                          result.str(), source.str());
    else
      text += line;
    text += '\n';
  }
  return text;
}

} // namespace runnel::cuda
