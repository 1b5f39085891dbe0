// A layer that sends each source program through SPIR-V, so that any program tests the reader. THROUGH_SPIRV names a
// command that takes the source's path, the module's path and the build options.
#include "common/command.h"
#include "common/scratch.h"

#include <CL/cl_layer.h>

#include <iostream>
#include <iterator>
#include <map>
#include <mutex>

using namespace runnel::test;

namespace {

cl_icd_dispatch table, next;
std::mutex mutex;

/// By the source program. They are never released.
std::map<cl_program, cl_program> &stand_ins() {
  static std::map<cl_program, cl_program> all;
  return all;
}

cl_program stand_in(cl_program program) {
  const std::lock_guard lock(mutex);
  return stand_ins().contains(program) ? stand_ins()[program] : program;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
             void (*notify)(cl_program, void *), void *data) {
  size_t size = 0;
  next.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  next.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  source.pop_back();
  const ScratchFolder folder;
  write_file(folder.path / "in.cl", source);
  const char *compiler = std::getenv("THROUGH_SPIRV");
  std::vector<std::string> command{compiler ? compiler : "false", folder.path / "in.cl", folder.path / "out.spv"};
  std::istringstream words(options ? options : "");
  command.insert(command.end(), std::istream_iterator<std::string>(words), {});
  if (const Finished made = run_command(command); made.status != 0) {
    std::cerr << "no SPIR-V: " << made.output.substr(0, 400) << '\n';
    return CL_COMPILER_NOT_AVAILABLE;
  }
  cl_context context = nullptr;
  next.clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(void *), static_cast<void *>(&context), nullptr);
  const std::string module = contents_of(folder.path / "out.spv");
  cl_program made = next.clCreateProgramWithIL(context, module.data(), module.size(), nullptr);
  if (const std::lock_guard lock(mutex); true) stand_ins()[program] = made;
  return next.clBuildProgram(made, count, devices, options, notify, data);
}

} // namespace

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_out,
                                                  const cl_icd_dispatch **table_out) {
  next = *target;
  table.clBuildProgram = build;
  table.clCreateKernel = [](cl_program program, auto... rest) {
    return next.clCreateKernel(stand_in(program), rest...);
  };
  table.clGetProgramBuildInfo = [](cl_program program, auto... rest) {
    return next.clGetProgramBuildInfo(stand_in(program), rest...);
  };
  *entries_out = entries;
  *table_out = &table;
  return CL_SUCCESS;
}
