#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// What `runnel analyze`, `runnel layout` and `runnel clangd` ask of the compiler.
namespace runnel::analysis {

enum class Output : uint8_t { Report, Json, Html, Assembly, Ir, Targets, Layout, LayoutJson, Clangd };

struct Answer {
  int status = 0;
  std::string output;
  std::string messages; ///< For stderr.
};

struct Request {
  static constexpr const char *name = "analysis";
  static constexpr bool is_cached = false;
  using Reply = Answer;

  Output output = Output::Report;
  std::string file;
  std::string text;                 ///< The file's, as it may be a pipe that only the asker can read.
  std::vector<std::string> options; ///< Build options, a word each.
  std::string option_text;          ///< More of them, as clBuildProgram takes them.
  std::string only;                 ///< A kernel or a struct, or empty for all.
  std::string target = "host";
  std::vector<uint64_t> local_size;
  std::string host_header;
};

} // namespace runnel::analysis
