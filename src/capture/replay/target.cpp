#include "capture/replay/target.h"

#include "capture/format/codec.h"
#include "capture/source/portable.h"
#include "support/files.h"

namespace runnel::capture {
namespace {

constexpr size_t programs_kept = 256;
/// Types and names of arguments serve to show differences.
constexpr const char *argument_info = "-cl-kernel-arg-info";

const char *status_name(cl_int status) {
#define NAMED(code)                                                                                                    \
  case code: return #code
  switch (status) {
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAMED(CL_OUT_OF_RESOURCES);
    NAMED(CL_OUT_OF_HOST_MEMORY);
    NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED);
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAMED(CL_INVALID_VALUE);
    NAMED(CL_INVALID_IMAGE_SIZE);
    NAMED(CL_INVALID_BUFFER_SIZE);
    NAMED(CL_INVALID_KERNEL_NAME);
    NAMED(CL_INVALID_ARG_SIZE);
    NAMED(CL_INVALID_ARG_VALUE);
    NAMED(CL_INVALID_KERNEL_ARGS);
    NAMED(CL_INVALID_WORK_GROUP_SIZE);
    NAMED(CL_INVALID_WORK_ITEM_SIZE);
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE);
    NAMED(CL_INVALID_OPERATION);
  default: return "an error";
  }
#undef NAMED
}

std::vector<cl_device_id> device_handles() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  std::vector<cl_device_id> devices;
  for (const cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    devices.resize(devices.size() + count);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data() + devices.size() - count, nullptr);
  }
  return devices;
}

Device describe(Id index, cl_device_id device) {
  const auto platform = info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  return {index, info_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
          info_text(clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
          info_text(clGetDeviceInfo, device, CL_DEVICE_NAME), info_text(clGetDeviceInfo, device, CL_DRIVER_VERSION)};
}

} // namespace

void check(cl_int status, const char *call) {
  require(status == CL_SUCCESS, status, "{} gave {} ({})", call, status_name(status), status);
}

std::vector<Device> visible_devices() {
  std::vector<Device> devices;
  for (const cl_device_id device : device_handles()) devices.push_back(describe(devices.size(), device));
  return devices;
}

Target::Target(size_t index, std::string folder) : folder_(std::move(folder)) {
  const std::vector<cl_device_id> devices = device_handles();
  require(index < devices.size(), CL_DEVICE_NOT_FOUND, "the driver does not load, or has no device");
  device_ = devices[index];
  description_ = describe(index, device_);
  largest_group_ = info<size_t>(clGetDeviceInfo, device_, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  context_ = create("clCreateContext", clReleaseContext, clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
  queue_ = create("clCreateCommandQueue", clReleaseCommandQueue, clCreateCommandQueue, context(), device_,
                  CL_QUEUE_PROFILING_ENABLE);
}

void Target::check_build(cl_int status, cl_program program) const {
  if (status == CL_SUCCESS) return;
  const std::string log = program ? info_text(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG) : "";
  const std::string extensions = info_text(clGetDeviceInfo, device_, CL_DEVICE_EXTENSIONS);
  for (const char *extension : {"cl_khr_fp16", "cl_khr_fp64"})
    if (log.find(extension) != log.npos && extensions.find(extension) == extensions.npos)
      throw MissingExtension(extension, fmt::format("the program needs {}, which the device lacks", extension));
  fail(status, "the program does not build (error {}):\n{}", status, log);
}

Owned<cl_program> Target::build_unit(const Unit &unit, const std::string &prelude, bool to_link) const {
  PortableUnit portable(unit, prelude, is_recorded_platform());
  std::string options = portable.options + argument_info;
  // Runnel's checker and debugger show a line by its place in the text, so nothing may go before that.
  if (description_.platform == "Runnel" && !portable.preamble.empty()) {
    const std::string name = fmt::format("{:016x}-preamble.h", hash64(portable.preamble));
    portable.headers.push_back({name, std::exchange(portable.preamble, "")});
    options += " -include " + name;
  }
  for (const auto &[name, text] : portable.headers) replace_file(folder_ + '/' + name, text);
  if (!portable.headers.empty())
    options += folder_.find(' ') == std::string::npos ? " -I " + folder_ : " -I \"" + folder_ + '"';
  const std::string text = portable.source_with_preamble();
  const char *source = text.c_str();
  auto program =
      create("clCreateProgramWithSource", clReleaseProgram, clCreateProgramWithSource, context(), 1, &source, nullptr);
  check_build(to_link
                  ? clCompileProgram(program.get(), 1, &device_, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr)
                  : clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr),
              program.get());
  return program;
}

Owned<cl_program> Target::link(const Program &program, const std::string &prelude) const {
  std::vector<Owned<cl_program>> parts;
  std::vector<cl_program> handles;
  handles.reserve(program.units.size());
  for (const Unit &unit : program.units) handles.push_back(parts.emplace_back(build_unit(unit, prelude, true)).get());
  for (const Module &module : program.modules) {
    handles.push_back(parts.emplace_back(load_spirv(module)).get());
    const std::string own = portable_options(module.options, is_recorded_platform());
    check_build(clCompileProgram(handles.back(), 1, &device_, own.c_str(), 0, nullptr, nullptr, nullptr, nullptr),
                handles.back());
  }
  cl_int status = CL_SUCCESS;
  const std::string options = portable_options(program.options, is_recorded_platform());
  const cl_program linked =
      clLinkProgram(context(), 1, &device_, options.c_str(), handles.size(), handles.data(), nullptr, nullptr, &status);
  Owned<cl_program> owned = linked ? Owned<cl_program>(linked, clReleaseProgram) : nullptr;
  check_build(status, linked);
  return owned;
}

Owned<cl_program> Target::load_spirv(const Module &module) const {
  require(!info_text(clGetDeviceInfo, device_, CL_DEVICE_IL_VERSION).empty(), CL_INVALID_OPERATION,
          "the program is SPIR-V, which this device does not take");
  auto loaded = create("clCreateProgramWithIL", clReleaseProgram, clCreateProgramWithIL, context(),
                       module.code.bytes.data(), module.code.bytes.size());
  for (const auto &[constant, value] : module.specialisations)
    check(clSetProgramSpecializationConstant(loaded.get(), constant, value.size(), value.data()),
          "clSetProgramSpecializationConstant");
  return loaded;
}

Owned<cl_program> Target::load_code(const Program &program) const {
  const size_t size = program.code.bytes.size();
  const auto *code = reinterpret_cast<const unsigned char *>(program.code.bytes.data());
  Owned<cl_program> loaded;
  if (program.form == Program::Form::Binary) {
    require(is_recorded_platform(), CL_INVALID_BINARY,
            "the recording has this program only as a binary for {}; record a run that builds it from source",
            recorded_platform);
    loaded = create("clCreateProgramWithBinary", clReleaseProgram, clCreateProgramWithBinary, context(), 1, &device_,
                    &size, &code, nullptr);
  } else {
    loaded = load_spirv(module_of(program));
  }
  const std::string options = portable_options(program.options, is_recorded_platform());
  check_build(clBuildProgram(loaded.get(), 1, &device_, options.c_str(), nullptr, nullptr), loaded.get());
  return loaded;
}

Owned<cl_program> Target::build(const Program &program, const std::string &prelude) const {
  if (program.form == Program::Form::Built || program.form == Program::Form::Compiled)
    return build_unit(program.units[0], prelude, program.form == Program::Form::Compiled);
  return program.form == Program::Form::Linked ? link(program, prelude) : load_code(program);
}

bool Target::has_variables(cl_program program) const {
  return info<size_t>(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) > 0;
}

Owned<cl_program> Target::program(const Program &program, const std::string &prelude) {
  Encoder encoded;
  encoded(program, prelude);
  const Hash128 key = hash128(encoded.bytes());
  if (const auto known = built_.find(key); known != built_.end()) return known->second;
  if (built_.size() >= programs_kept) built_.clear();
  Owned<cl_program> built = build(program, prelude + common_prelude);
  if (program.form != Program::Form::Compiled && !has_variables(built.get())) built_[key] = built;
  return built;
}

Owned<cl_kernel> Target::kernel(const Owned<cl_program> &program, const std::string &name) {
  return create("clCreateKernel", clReleaseKernel, clCreateKernel, program.get(), name.c_str());
}

} // namespace runnel::capture
