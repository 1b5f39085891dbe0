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
    if ((operation == "\tneg.s16" || operation == "\tneg.s32") && operands.count(';') == 1)
      text += fmt::format("\tnot.b{0} \t{1}\n\tadd.s{0} \t{2}, {2}, 1;", operation.take_back(2).str(), operands.str(),
                          operands.split(',').first.str());
    else
      text += line;
    text += '\n';
  }
  return text;
}

} // namespace runnel::cuda
