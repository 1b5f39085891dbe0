#include "api/guard.h"
#include "api/platform.h"
#include "jit/builds.h"
#include "runtime/program.h"

#include <algorithm>

namespace {

/// The application's callback. Builds are synchronous, so it is called before the entry point returns.
class Completion {
public:
  using Function = void(CL_CALLBACK *)(cl_program, void *);

  Completion(Function function, void *user_data) : function_(function), user_data_(user_data) {
    require(function || !user_data, CL_INVALID_VALUE, "user_data is given without a callback");
  }

  /// Announces the end of the build, and throws if it failed.
  void conclude(Program &program, const compiler::Result &result) const {
    if (function_) function_(&program, user_data_);
    if (result.status != CL_SUCCESS) throw Error(result.status, result.log);
  }

private:
  Function function_;
  void *user_data_;
};

/// The devices that are listed, which must be among the program's or the context's, or else all of those.
template <class Owner>
std::vector<Ref<Device>> targets(const Owner &owner, cl_uint count, const cl_device_id *devices) {
  if (!count && !devices) return {owner.devices().begin(), owner.devices().end()};
  std::vector<Ref<Device>> list = device_list(count, devices);
  for (const Ref<Device> &device : list)
    require(owner.has(*device), CL_INVALID_DEVICE, "a device is not one of the {}'s", Owner::traits.noun);
  return list;
}

std::string_view or_empty(const char *options) { return options ? options : ""; }

std::vector<compiler::Header> checked_headers(cl_uint count, const cl_program *programs, const char **names) {
  require(count ? programs && names : !programs && !names, CL_INVALID_VALUE,
          "the lists of headers and their names do not match their length of {}", count);
  std::vector<compiler::Header> headers;
  for (cl_uint i = 0; i < count; ++i) {
    require(names[i], CL_INVALID_VALUE, "the name of header {} is null", i);
    headers.push_back({names[i], lookup<Program>(programs[i]).source()});
  }
  return headers;
}

/// The inputs' objects and libraries for one device: one for each input, or none at all.
std::vector<Program::UnitPointer> link_inputs(std::span<const cl_program> programs, const Device &device) {
  std::vector<Program::UnitPointer> units;
  for (cl_program program : programs) {
    const Program::Build build = lookup<Program>(program).build_on(device);
    require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "an input is still being compiled");
    if (build.unit && build.unit->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) units.push_back(build.unit);
  }
  require(units.empty() || units.size() == programs.size(), CL_INVALID_OPERATION,
          "only {} of the {} inputs are compiled objects or libraries", units.size(), programs.size());
  return units;
}

} // namespace

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id *devices, const char *options,
                      Completion::Function notify, void *user_data) {
  return guard(__func__, [&] {
    const Ref<Program> p = lookup<Program>(program); // The callback may release the application's reference.
    const auto list = targets(*p, device_count, devices);
    const Completion completion(notify, user_data);
    require(p->origin() != Program::Origin::Link, CL_INVALID_OPERATION, "a linked program cannot be built again");
    const auto build = [&](const Device &device, const Program::UnitPointer &binary) {
      if (p->origin() == Program::Origin::Spirv)
        return jit::translate(compiler::Step::Build, p->spirv(), or_empty(options), device.dialect());
      return binary ? jit::build(binary, or_empty(options), device.dialect())
                    : jit::build(p->source(), or_empty(options), device.dialect());
    };
    completion.conclude(*p, p->translate(list, or_empty(options), build));
  });
}

cl_int clCompileProgram(cl_program program, cl_uint device_count, const cl_device_id *devices, const char *options,
                        cl_uint header_count, const cl_program *header_programs, const char **header_names,
                        Completion::Function notify, void *user_data) {
  return guard(__func__, [&] {
    const Ref<Program> p = lookup<Program>(program);
    const auto list = targets(*p, device_count, devices);
    const auto headers = checked_headers(header_count, header_programs, header_names);
    const Completion completion(notify, user_data);
    const bool is_spirv = p->origin() == Program::Origin::Spirv;
    require(is_spirv || p->origin() == Program::Origin::Source, CL_INVALID_OPERATION,
            "the program has no source or SPIR-V");
    const auto compile = [&](const Device &device, const Program::UnitPointer &) {
      if (is_spirv) return jit::translate(compiler::Step::Compile, p->spirv(), or_empty(options), device.dialect());
      return jit::compile(p->source(), or_empty(options), headers, device.dialect());
    };
    completion.conclude(*p, p->translate(list, or_empty(options), compile));
  });
}

cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id *devices, const char *options,
                         cl_uint input_count, const cl_program *inputs, Completion::Function notify, void *user_data,
                         cl_int *errcode_ret) {
  cl_program linked = nullptr; // Returned after a failed link too, for its log.
  const cl_int status = guard(__func__, [&] {
    auto &c = lookup<Context>(context);
    auto list = targets(c, device_count, devices);
    const Completion completion(notify, user_data);
    require(input_count && inputs, CL_INVALID_VALUE, "there are no programs to link");
    const auto p = make_ref<Program>(c, list);
    std::erase_if(list, [&](const Ref<Device> &device) { return link_inputs({inputs, input_count}, *device).empty(); });
    require(!list.empty(), CL_INVALID_OPERATION, "the inputs are not compiled objects or libraries");
    const auto link = [&](const Device &device, const Program::UnitPointer &) {
      return jit::link(link_inputs({inputs, input_count}, device), or_empty(options), device.dialect());
    };
    compiler::Result result = p->translate(list, or_empty(options), link);
    if (result.status == CL_BUILD_PROGRAM_FAILURE)
      result.status = CL_LINK_PROGRAM_FAILURE; // A device could not load it.
    if (result.status == CL_INVALID_LINKER_OPTIONS) throw Error(result.status, result.log);
    linked = to_user(p);
    if (observer) observer->created("clLinkProgram", *linked);
    completion.conclude(*p, result);
  });
  if (errcode_ret) *errcode_ret = status;
  return linked;
}
