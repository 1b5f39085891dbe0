#include "runtime/program.h"
#include "protocol/binary.h"

#include "api/guard.h"
#include "api/info.h"
#include "api/platform.h"

#include <algorithm>

namespace {

/// Returns the unit, or null after setting the status.
Program::UnitPointer read_binary(const unsigned char *binary, size_t length, std::optional<Error> &first_error,
                                 cl_int &status) {
  try {
    require(binary && length, CL_INVALID_VALUE, "a binary is null or empty");
    status = CL_SUCCESS;
    return compiler::read_binary({reinterpret_cast<const char *>(binary), length});
  } catch (const Error &error) {
    status = error.code();
    if (!first_error) first_error = error;
    return nullptr;
  }
}

void require_devices_of(const Context &context, std::span<const Ref<Device>> devices) {
  for (const Ref<Device> &device : devices)
    require(context.has(*device), CL_INVALID_DEVICE, "a device is not one of the context's");
}

std::string binary_for(const Program &program, const Device &device) {
  const Program::UnitPointer unit = program.build_on(device).unit;
  return unit ? compiler::write_binary(*unit) : "";
}

void answer_binary_sizes(const Program &program, const InfoReply &reply) {
  auto *sizes = static_cast<size_t *>(reply.reserve(program.devices().size() * sizeof(size_t)));
  if (!sizes) return;
  for (const Ref<Device> &device : program.devices()) *sizes++ = binary_for(program, *device).size();
}

void answer_binaries(const Program &program, const InfoReply &reply) {
  auto *destinations = static_cast<char **>(reply.reserve(program.devices().size() * sizeof(char *)));
  if (!destinations) return;
  for (const Ref<Device> &device : program.devices())
    if (char *destination = *destinations++) std::ranges::copy(binary_for(program, *device), destination);
}

std::string joined_kernel_names(const Program &program) {
  std::string names;
  for (const std::string &name : program.kernel_names()) names.append(names.empty() ? "" : ";").append(name);
  return names;
}

} // namespace

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    auto &c = lookup<Context>(context);
    require(count && strings, CL_INVALID_VALUE, "there are no strings of source");
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i], CL_INVALID_VALUE, "string {} of the source is null", i);
      std::string_view part = lengths && lengths[i] ? std::string_view(strings[i], lengths[i]) : strings[i];
      while (part.ends_with('\0')) part.remove_suffix(1); // Lengths often come from sizeof.
      source += part;
    }
    return to_user(make_ref<Program>(c, std::move(source)));
  });
}

cl_program clCreateProgramWithIL(cl_context context, const void *bytes, size_t length, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    auto &c = lookup<Context>(context);
    require(bytes && length, CL_INVALID_VALUE, "the module is null or empty");
    return to_user(make_ref<Program>(c, compiler::IntermediateCode{{static_cast<const char *>(bytes), length}}));
  });
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size, const void *value) {
  return guard(__func__,
               [&] { lookup<Program>(program).specialise(id, {static_cast<const std::byte *>(value), size}); });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint device_count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    auto &c = lookup<Context>(context);
    std::vector<Ref<Device>> list = device_list(device_count, devices);
    require_devices_of(c, list);
    require(list.size() == device_count, CL_INVALID_DEVICE, "a device is listed twice");
    require(lengths && binaries, CL_INVALID_VALUE, "the list of binaries or of their lengths is null");
    std::vector<Program::UnitPointer> units(device_count);
    std::optional<Error> error;
    for (cl_uint i = 0; i < device_count; ++i) {
      cl_int unwanted = 0;
      units[i] = read_binary(binaries[i], lengths[i], error, binary_status ? binary_status[i] : unwanted);
    }
    if (error) throw Error(*error);
    return to_user(make_ref<Program>(c, std::move(list), std::move(units)));
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint device_count, const cl_device_id *devices,
                                             const char *, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&]() -> cl_program {
    const auto &c = lookup<Context>(context);
    require_devices_of(c, device_list(device_count, devices));
    fail(CL_INVALID_VALUE, "Runnel has no built-in kernels");
  });
}

cl_int clRetainProgram(cl_program program) { return retain<Program>(__func__, program); }

cl_int clReleaseProgram(cl_program program) { return release<Program>(__func__, program); }

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void *value, size_t *size_ret) {
  return guard(__func__, [&] {
    const auto &p = lookup<Program>(program);
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return reply.value<cl_uint>(p.user_references());
    case CL_PROGRAM_CONTEXT: return reply.value<cl_context>(&p.context());
    case CL_PROGRAM_NUM_DEVICES: return reply.value<cl_uint>(p.devices().size());
    case CL_PROGRAM_DEVICES: return reply.list<cl_device_id>(handles_of(p.devices()));
    case CL_PROGRAM_SOURCE: return reply.text(p.source());
    case CL_PROGRAM_IL: return reply.list<char>(p.spirv().bytes);
    case CL_PROGRAM_BINARY_SIZES: return answer_binary_sizes(p, reply);
    case CL_PROGRAM_BINARIES: return answer_binaries(p, reply);
    case CL_PROGRAM_NUM_KERNELS: return reply.value<size_t>(p.kernel_names().size());
    case CL_PROGRAM_KERNEL_NAMES: return reply.text(joined_kernel_names(p));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return reply.value<cl_bool>(CL_FALSE);
    default: unknown_query(name);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t size,
                             void *value, size_t *size_ret) {
  return guard(__func__, [&] {
    const auto &p = lookup<Program>(program);
    const auto &d = lookup<Device>(device);
    require(p.context().has(d), CL_INVALID_DEVICE, "the device is not one of the program's");
    const Program::Build build = p.build_on(d);
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return reply.value<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return reply.text(build.options);
    case CL_PROGRAM_BUILD_LOG: return reply.text(build.log);
    case CL_PROGRAM_BINARY_TYPE:
      return reply.value<cl_program_binary_type>(build.unit ? build.unit->type : CL_PROGRAM_BINARY_TYPE_NONE);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return reply.value<size_t>(build.unit ? build.unit->variable_bytes : 0);
    default: unknown_query(name);
    }
  });
}
