#include "analysis/layout/host_compiler.h"

#include "analysis/other_program.h"
#include "analysis/source_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/option_words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace runnel::analysis {
namespace {

using Words = std::vector<std::string>;

/// Empty if there is none.
Words compiler_for(std::string_view language) {
  const char *chosen = std::getenv(language == "c" ? "CC" : "CXX");
  Words words = split_options(chosen ? chosen : "", CL_INVALID_VALUE);
  if (const auto path = words.empty() ? std::nullopt : find_program({words[0]})) {
    words[0] = *path;
    return words;
  }
  const auto path = language == "c" ? find_program({"cc", "gcc", "clang", "clang-22"})
                                    : find_program({"c++", "g++", "clang++", "clang++-22"});
  return path ? Words{*path} : Words{};
}

/// The macros and the folders, which both sides usually share.
Words shared_options(const Request &request) {
  Words all = split_options(request.option_text, CL_INVALID_VALUE), shared;
  llvm::append_range(all, request.options);
  for (size_t index = 0; index < all.size(); ++index) {
    if (!llvm::is_contained({"-D", "-U", "-I"}, all[index].substr(0, 2))) continue;
    shared.push_back(all[index]);
    if (shared.back().size() == 2 && index + 1 < all.size()) shared.back() += all[++index];
  }
  return shared;
}

} // namespace

std::string compile_host_header(const Request &request, std::string &messages) {
  const std::string header = full_path({}, request.host_header);
  require(read_file(header, largest_file).has_value(), CL_INVALID_VALUE, "cannot read {}", request.host_header);
  const bool may_be_c = header.ends_with(".h") || header.ends_with(".c");
  // A header often counts on what its includer has included.
  const Words usual{"-include", "stddef.h",  "-include", "stdint.h",
                    "-include", "stdbool.h", "-include", "CL/cl_platform.h"};
  const ScratchFolder folder;
  const std::string object = folder.path() / "types.o";
  std::optional<std::string> complaint;
  for (const Words &prelude : {Words{}, usual})
    for (const std::string language : {"c", "c++"}) {
      Words command = language == "c" && !may_be_c ? Words{} : compiler_for(language);
      if (command.empty()) continue;
      llvm::append_values(command, "-c", "-w", "-gdwarf-4", "-fno-eliminate-unused-debug-types", "-o", object);
      llvm::append_range(command, prelude);
      llvm::append_range(command, shared_options(request));
      llvm::append_values(command, "-x", language, header);
      const Ended ended = run_program(command);
      if (ended.succeeded) return read_file(object, largest_file).value_or("");
      if (!complaint) complaint = ended.output;
    }
  require(complaint.has_value(), CL_INVALID_VALUE,
          "the host's layout takes a C or C++ compiler; name one in CC or CXX");
  messages += *complaint;
  fail(CL_INVALID_VALUE, "{} does not compile", request.host_header);
}

} // namespace runnel::analysis
