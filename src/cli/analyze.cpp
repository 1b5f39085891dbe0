#include "analyze.h"

#include "driver.h"
#include "support/error.h"

#include <dlfcn.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace runnel::cli {
namespace {

analysis::Answer answer_to(const analysis::Request &request) {
  void *driver = dlopen(driver_path().c_str(), RTLD_NOW);
  if (!driver) fail(CL_INVALID_PLATFORM, "cannot load the driver: {}", dlerror());
  const auto analyser = reinterpret_cast<decltype(&runnel_private_analyser)>(dlsym(driver, "runnel_private_analyser"));
  analysis::Answer answer;
  require(analyser && analyser(RUNNEL_VERSION, request, answer), CL_INVALID_PLATFORM,
          "{} is not the driver of this release", driver_path());
  return answer;
}

} // namespace

std::vector<std::string> take_build_options(const std::vector<std::string> &words, analysis::Request &request) {
  std::vector<std::string> files;
  bool is_value = false;
  for (const std::string &word : words) {
    (is_value || (word.size() > 1 && word[0] == '-') ? request.options : files).push_back(word);
    is_value = !is_value && (word == "-D" || word == "-U" || word == "-I" || word == "-include");
  }
  return files;
}

int ask_analyser(const analysis::Request &request, const std::string &output_file) {
  std::error_code absent;
  for (const std::string &input : {request.file, request.host_header})
    require(!std::filesystem::equivalent(input, output_file, absent), CL_INVALID_VALUE, "the output would overwrite {}",
            input);
  const analysis::Answer answer = answer_to(request);
  std::cerr << answer.messages;
  if (answer.output.empty()) return answer.status;
  const bool to_file = !output_file.empty() && output_file != "-";
  std::ofstream file;
  if (to_file) file.open(output_file);
  if (!((to_file ? file : std::cout) << answer.output << std::flush))
    fail(CL_INVALID_VALUE, "cannot write {}: {}", to_file ? output_file : "the output", std::strerror(errno));
  return answer.status;
}

} // namespace runnel::cli
