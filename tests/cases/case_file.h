#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

/// Reads the part of the format of piglit's cl-program-tester that the files in this folder use, and refuses the rest.
namespace runnel::test {

struct CaseArgument {
  enum Kind { Value, Buffer, Image };
  Kind kind = Value;
  size_t element_size = 0;
  std::vector<char> bytes;
  size_t image_width = 0, image_height = 0;
};

struct CaseLaunch {
  std::string name;
  /// By the argument's position.
  std::map<unsigned, CaseArgument> inputs, outputs;
};

struct CaseFile {
  std::string source, kernel_name;
  std::vector<size_t> global_size, local_size;
  std::vector<CaseLaunch> launches;
};

CaseFile read_case_file(const std::filesystem::path &path);

} // namespace runnel::test
