#pragma once

#include "compiler/compiler.h"
#include "protocol/analysis.h"

namespace runnel::analysis {

/// Of the sources, objects and logs that the analyser reads.
inline constexpr uint64_t largest_file = uint64_t{1} << 30;

/// Absolute and without dots, so that two spellings of one file compare equal.
std::string full_path(std::string_view folder, std::string_view file);
/// Relative to the working directory, if it lies there.
std::string shown_path(const std::string &full);

/// All its build options, as clBuildProgram takes them.
std::string option_text_of(const Request &request);

struct BuiltFile {
  std::string text;
  std::shared_ptr<const compiler::Unit> unit;
};

/// Builds the request's file as clBuildProgram would, and adds the log to `messages`. Throws Error.
BuiltFile build_file(const Request &request, const compiler::Dialect &dialect, bool debug_info, std::string &messages);

} // namespace runnel::analysis
