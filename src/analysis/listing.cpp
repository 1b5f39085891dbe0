#include "analysis/listing.h"

#include "analysis/source_file.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace runnel::analysis {
namespace {

/// Consumes a string as an assembler reads it, if one comes next.
std::optional<std::string> take_string(StringRef &rest) {
  rest = rest.ltrim();
  if (!rest.consume_front("\"")) return std::nullopt;
  std::string text;
  for (; !rest.empty() && !rest.consume_front("\""); rest = rest.drop_front()) {
    unsigned code = 0;
    if (!rest.consume_front("\\") || rest.empty()) {
      if (rest.empty()) break;
      text += rest[0];
    } else if (!rest.take_front(3).getAsInteger(8, code)) {
      text += static_cast<char>(code);
      rest = rest.substr(std::min<size_t>(rest.size(), 3) - 1);
    } else {
      const size_t control = StringRef("bfnrt").find(rest[0]);
      text += control == StringRef::npos ? rest[0] : "\b\f\n\r\t"[control];
    }
  }
  return text;
}

unsigned take_number(StringRef &rest) {
  unsigned number = 0;
  rest = rest.ltrim();
  return rest.consumeInteger(10, number) ? 0 : number;
}

/// PTX declares them after the code.
std::map<unsigned, std::string> declared_files(StringRef assembly) {
  std::map<unsigned, std::string> files;
  for (StringRef line : split(assembly, '\n')) {
    line = line.ltrim();
    if (!line.consume_front(".file")) continue;
    const unsigned number = take_number(line);
    const auto first = take_string(line), second = take_string(line);
    if (first) files[number] = second ? full_path(*first, *second) : full_path({}, *first);
  }
  return files;
}

bool is_clutter(StringRef line) {
  constexpr StringRef starts[] = {
      ".file", ".cfi_", ".Ltmp", ".Lfunc_", "$L__tmp", "$L__func_", "# kill:",
  };
  return line.empty() || any_of(starts, [&](StringRef start) { return line.starts_with(start); });
}

} // namespace

std::vector<AssemblyLine> read_listing(std::string_view assembly) {
  std::map<unsigned, std::string> files = declared_files(assembly);
  std::vector<AssemblyLine> listing;
  Line from;
  bool is_for_debuggers = false;
  for (const StringRef line : split(assembly, '\n')) {
    StringRef words = line.trim();
    if (words.starts_with(".section") || words == ".text") is_for_debuggers = words.contains(".debug_");
    if (words.starts_with(".section") || words.starts_with(".Lfunc_end") || words.starts_with("$L__func_end"))
      from = {};
    if (words.consume_front(".loc\t") || words.consume_front(".loc ")) {
      from.file = files[take_number(words)];
      from.number = take_number(words);
    } else if (!is_for_debuggers && !is_clutter(words)) {
      listing.push_back({line.rtrim().str(), from});
    }
  }
  return listing;
}

} // namespace runnel::analysis
