#pragma once

#include "common/command.h"
#include "common/scratch.h"

#include <gmock/gmock.h>

namespace runnel::test {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

constexpr const char *runnel_tool = RUNNEL_BUILD_DIR "/bin/runnel", *host = RUNNEL_BUILD_DIR "/tests/bin/capture-host";

inline Words operator+(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Whether a command ended with this status, and said all of this.
inline testing::AssertionResult ended(const Finished &finished, int status, const Words &parts = {}) {
  if (finished.status != status)
    return testing::AssertionFailure() << "status " << finished.status << ":\n" << finished.output;
  for (const std::string &part : parts)
    if (finished.output.find(part) == std::string::npos)
      return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << finished.output;
  return testing::AssertionSuccess();
}

/// A folder for a recording, and the drivers Runnel and Faulty. See faulty_layer.cpp.
class Recordings : public testing::Test {
protected:
  std::string path(const std::string &name) const { return folder.path / name; }

  std::string driver(const std::string &name) const {
    std::error_code exists;
    std::filesystem::create_symlink(RUNNEL_BUILD_DIR "/lib/librunnel.so", path(name), exists);
    return path(name);
  }

  void SetUp() override {
    write_file(path("vendors/runnel.icd"), RUNNEL_BUILD_DIR "/lib/librunnel.so\n");
    write_file(path("vendors/other.icd"), driver("faulty.so") + "\n");
  }

  Finished record(const Words &scene, const Words &options = {}) const {
    return run_command(Words{runnel_tool, "record", "-o", file} + options + Words{"--", host} + scene);
  }

  Finished tool(const char *name, const Words &options = {}) const {
    return run_command(Words{"env", "OCL_ICD_VENDORS=" + path("vendors"), runnel_tool, name, file} + options);
  }

  /// Builds and runs what `extract -o` wrote, on one driver.
  Finished run_extracted(const std::string &library = RUNNEL_BUILD_DIR "/vendors") const {
    const Finished compiled = run_command({C_COMPILER, "-std=c99", "-Wall", "-Wextra", "-Werror",
                                           path("out/reproducer.c"), "-o", path("out/reproducer"), "-lOpenCL"});
    return compiled.status ? compiled : run_command({"env", "OCL_ICD_VENDORS=" + library, path("out/reproducer")});
  }

  ScratchFolder folder;
  std::string file = path("a recording");
  ScopedVariable layers{"OPENCL_LAYERS", RUNNEL_BUILD_DIR "/tests/bin/libfaulty-layer.so"};
};

} // namespace runnel::test
