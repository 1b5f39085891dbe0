#include "capture/source/portable.h"

#include "capture/format/blocks.h"
#include "capture/source/options.h"
#include "support/error.h"

#include <algorithm>

namespace runnel::capture {
namespace {

bool is_alphanumeric(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'); }

bool has_only(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return is_alphanumeric(c) || punctuation.find(c) != std::string_view::npos;
  });
}

/// Every driver takes such text as one word, however it treats quotes.
bool is_one_word(std::string_view text) { return has_only(text, "_=.,:+-*/()[]{}<>#%&|^~!?") && text[0] != '-'; }

bool is_portable(std::string_view option, bool same_platform) {
  constexpr std::string_view standard[] = {"-cl-single-precision-constant",
                                           "-cl-denorms-are-zero",
                                           "-cl-fp32-correctly-rounded-divide-sqrt",
                                           "-cl-opt-disable",
                                           "-cl-strict-aliasing",
                                           "-cl-uniform-work-group-size",
                                           "-cl-no-subgroup-ifp",
                                           "-cl-mad-enable",
                                           "-cl-no-signed-zeros",
                                           "-cl-unsafe-math-optimizations",
                                           "-cl-finite-math-only",
                                           "-cl-fast-relaxed-math",
                                           "-w"};
  // Only a value may be a word of its own: anything that starts with a dash could pass for another option.
  const size_t space = option.find(' ');
  if (!has_only(option.substr(0, space), "-_=.+")) return false;
  if (space != option.npos)
    return same_platform && option.starts_with("-cl-nv-") && has_only(option.substr(space + 1), "_");
  if (std::ranges::count(standard, option) || option.starts_with("-cl-std=")) return true;
  return same_platform && (option == "-g" || (option.size() == 3 && option.starts_with("-O")) ||
                           option.starts_with("-cl-nv-") || option.starts_with("-cl-intel-"));
}

/// The prefix keeps apart the headers of all units, which may then share a folder.
std::vector<std::string> header_names(const Unit &unit) {
  uint64_t hash = 0;
  for (const SourceFile &file : unit.files) {
    hash = hash64(file.text.bytes, hash);
    for (const Inclusion &inclusion : file.inclusions) hash = hash64(std::to_string(inclusion.file), hash);
  }
  std::vector<std::string> names;
  for (const SourceFile &file : unit.files) {
    std::string base = file.name.substr(file.name.rfind('/') + 1, 100);
    std::ranges::replace_if(base, [](char c) { return !is_alphanumeric(c) && c != '.' && c != '-'; }, '_');
    names.push_back(fmt::format("{:010x}-{}-{}", hash >> 24, names.size(), base));
  }
  return names;
}

std::string with_new_names(const SourceFile &file, const std::vector<std::string> &names) {
  const std::string_view old = file.text.bytes;
  std::string text;
  size_t done = old.starts_with("\xef\xbb\xbf") && file.name.empty() ? 3 : 0;
  for (const Inclusion &inclusion : file.inclusions) {
    if (inclusion.begin > done) text += old.substr(done, inclusion.begin - done);
    text += '"' + names[inclusion.file] + '"';
    text.append(std::count(old.begin() + inclusion.begin, old.begin() + inclusion.end, '\n'), '\n');
    done = std::max<size_t>(done, inclusion.end);
  }
  return text.append(old.substr(done));
}

} // namespace

std::string portable_options(const std::string &options, bool same_platform) {
  std::string kept;
  for (const std::string &option : BuildOptions(options).others)
    if (is_portable(option, same_platform)) kept += option + ' ';
  return kept;
}

PortableUnit::PortableUnit(const Unit &unit, const std::string &prelude, bool same_platform)
    : options(portable_options(unit.options, same_platform)) {
  const BuildOptions given(unit.options);
  const std::vector<std::string> names = header_names(unit);
  const bool all_plain = std::ranges::all_of(given.definitions, [](auto &macro) { return is_one_word(macro.text); });
  for (const auto &macro : given.definitions) {
    if (all_plain)
      options += fmt::format("-{}{} ", macro.defines ? 'D' : 'U', macro.text);
    else
      preamble += fmt::format("#{} {}\n\n", macro.defines ? "define" : "undef", macro.as_directive());
  }
  for (const std::string &folder : given.folders)
    if (unit.lacks_files && is_one_word(folder)) options += "-I" + folder + ' ';
  preamble += prelude;
  for (const uint64_t file : unit.forced_files) preamble += "#include \"" + names[file] + "\"\n";
  source = with_new_names(unit.files[0], names);
  for (size_t file = 1; file < unit.files.size(); ++file)
    headers.push_back({names[file], with_new_names(unit.files[file], names)});
}

bool mentions(const Program &program, std::string_view text) {
  bool found = false;
  for_each_data(program, [&](const Data &data) { found |= data.bytes.find(text) != std::string::npos; });
  return found;
}

} // namespace runnel::capture
