// The linker sends a test's calls of clCreateKernel here. Each program's binary is left in the build folder, so that
// tests/cuda can make PTX of every kernel that the tests have used.
#include "common/harness.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace runnel::test {
namespace {

void keep(cl_program program) {
  const std::filesystem::path folder = RUNNEL_BUILD_DIR "/tests/programs";
  const std::vector<size_t> sizes = info_list<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::string binary(sizes[0], '\0');
  std::vector<char *> places(sizes.size());
  places[0] = binary.data();
  CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char *),
                            static_cast<void *>(places.data()), nullptr));
  const std::filesystem::path file = folder / (std::to_string(std::hash<std::string>()(binary)) + ".bin");
  if (binary.empty() || exists(file)) return;
  std::error_code read_only;
  create_directories(folder, read_only);
  // Another test may be keeping the same program.
  const std::filesystem::path draft = folder / std::to_string(syscall(SYS_gettid));
  std::ofstream(draft) << binary;
  rename(draft, file, read_only);
}

} // namespace
} // namespace runnel::test

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's.
extern "C" cl_kernel __real_clCreateKernel(cl_program program, const char *name, cl_int *status);

extern "C" cl_kernel __wrap_clCreateKernel(cl_program program, const char *name, cl_int *status) {
  cl_kernel kernel = __real_clCreateKernel(program, name, status);
  if (kernel) runnel::test::keep(program);
  return kernel;
}
// NOLINTEND(bugprone-reserved-identifier)
