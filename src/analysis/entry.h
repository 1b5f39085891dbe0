#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// How `runnel` reaches the analyser, which lives in the driver with the only copy of LLVM. This is no public
/// interface: the two are built and shipped together.
namespace runnel::analysis {

enum class Output : uint8_t { Report, Json, Html, Assembly, Ir, Targets, Layout, LayoutJson };

struct Request {
  Output output = Output::Report;
  std::string file;
  std::vector<std::string> options; ///< Build options, a word each.
  std::string option_text;          ///< More of them, as clBuildProgram takes them.
  std::string only;                 ///< A kernel or a struct, or empty for all.
  std::string target = "host";
  std::vector<uint64_t> local_size;
  std::string host_header;
};

struct Answer {
  int status = 0;
  std::string output;
  std::string messages; ///< For stderr.
};

} // namespace runnel::analysis

/// Returns false, having touched nothing, unless `release` is its own RUNNEL_VERSION.
extern "C" [[gnu::visibility("default")]] bool runnel_private_analyser(const char *release,
                                                                       const runnel::analysis::Request &request,
                                                                       runnel::analysis::Answer &answer) noexcept;
