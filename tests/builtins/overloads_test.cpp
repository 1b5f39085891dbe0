#include "common/command.h"
#include "common/harness.h"

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <sstream>

namespace runnel::test {
namespace {

/// Clang's full header, as it reads for what the device reports.
std::string preprocessed_header(cl_device_id device, const std::string &standard) {
  const std::string clang = RUNNEL_LLVM_ROOT "/bin/clang", headers = RUNNEL_LLVM_ROOT "/lib/clang/22/include";
  std::string reported = "-cl-ext=-all";
  for (const cl_device_info list : {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES})
    for (const cl_name_version &entry : info_list<cl_name_version>(clGetDeviceInfo, device, list))
      reported.append(",+").append(entry.name);
  const Finished run = run_command({clang, "-cc1", "-xcl", "-triple", "spir64", "-E", "-P", "-w", standard, reported,
                                    "-internal-isystem", headers, headers + "/opencl-c.h"});
  if (run.status != 0) throw std::runtime_error(run.output);
  return run.output;
}

/// Drops the parameter's name, if it has one.
std::string type_of(const std::string &parameter) {
  static const std::set<std::string> qualifiers{
      "const",     "volatile",  "unsigned",   "__global",   "__local",     "__private",    "__constant",
      "__generic", "read_only", "write_only", "read_write", "__read_only", "__write_only", "__read_write"};
  if (const size_t star = parameter.rfind('*'); star != std::string::npos) return parameter.substr(0, star + 1);
  std::istringstream words(parameter);
  std::string type;
  for (std::string word; words >> word;) {
    type.append(" ").append(word);
    if (!qualifiers.contains(word)) break;
  }
  return type;
}

/// The kernel's parameters by type, for those types that cannot be variables.
using Handles = std::map<std::string, std::string>;

/// A block that calls the declaration's function with operands of exactly its parameters' types.
std::string call_of(const std::string &declaration, Handles &handles) {
  const size_t open = declaration.rfind('(');
  const size_t name = declaration.find_last_of(" \n)", declaration.find_last_not_of(' ', open - 1)) + 1;
  std::istringstream list(declaration.substr(open + 1, declaration.rfind(')') - open - 1));
  std::ostringstream variables, arguments;
  int count = 0;
  for (std::string parameter; std::getline(list, parameter, ',') && type_of(parameter) != " void"; count++) {
    const std::string type = type_of(parameter);
    arguments << (count ? ", " : "");
    if (type.find("image") != std::string::npos || type == " sampler_t") {
      arguments << handles.emplace(type, "handle" + std::to_string(handles.size())).first->second;
    } else {
      variables << type << " p" << count << "; ";
      arguments << "p" << count;
    }
  }
  return "{ " + variables.str() + declaration.substr(name, open - name) + "(" + arguments.str() + "); }\n";
}

/// Builds, but never runs, a kernel that calls each overload whose declaration contains `filter`. Gives their number.
size_t build_calls(const std::string &declarations, const std::string &standard, const char *filter,
                   const std::string &preamble = "") {
  std::istringstream text(declarations);
  Handles handles;
  std::string body, parameters = "int unused";
  size_t count = 0;
  for (std::string declaration; std::getline(text, declaration, ';');) {
    if (declaration.find("((overloadable))") == std::string::npos || declaration.find(filter) == std::string::npos)
      continue;
    body += call_of(declaration, handles);
    count++;
  }
  for (const auto &[type, name] : handles) parameters.append(",").append(type).append(" ").append(name);
  Session().build("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + preamble + "kernel void run(" + parameters +
                      ") {\n" + body + "}",
                  standard + " -w");
  return count;
}

size_t build_overloads(const std::string &standard, const char *filter) {
  return build_calls(preprocessed_header(default_device(), standard), standard, filter);
}

TEST(Overloads, AllThatClangDeclaresAreDefined) { EXPECT_GT(build_overloads("-cl-std=CL3.0", ""), 11000U); }

TEST(Overloads, ThoseOfNamedAddressSpacesAreDefined) { EXPECT_GT(build_overloads("-cl-std=CL1.2", "*"), 1500U); }

TEST(Overloads, AMissingOneWouldFailTheBuild) {
  const std::string present = "float __attribute__((overloadable)) __attribute__((const)) sin(float);";
  const std::string missing = "int __attribute__((overloadable)) __attribute__((const)) sin(int);";
  EXPECT_EQ(build_calls(present, "", "", present), 1U);
  EXPECT_ANY_THROW(build_calls(missing, "", "", missing));
}

} // namespace
} // namespace runnel::test
