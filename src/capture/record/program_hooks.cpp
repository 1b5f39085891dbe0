#include "capture/format/info.h"
#include "capture/record/binary_sources.h"
#include "capture/record/hooks.h"
#include "capture/source/includes.h"
#include "support/log.h"

namespace runnel::capture::record {
namespace {

using Table = cl_icd_dispatch;
using Notify = void (*)(cl_program, void *);

cl_program add(cl_program program, ProgramState state) {
  const auto lock = Recorder::get().lock();
  if (program) Recorder::get().programs.add(program, std::make_shared<ProgramState>(std::move(state)));
  return program;
}

std::shared_ptr<ProgramState> find(cl_program program) {
  const auto lock = Recorder::get().lock();
  return Recorder::get().programs.find(program);
}

/// The record comes before the driver's call, in case the compiler crashes.
std::shared_ptr<Ticket> record_build(const std::optional<Program> &recipe) {
  if (!recipe) return nullptr;
  Recorder &recorder = Recorder::get();
  const auto lock = recorder.lock();
  Program stored = recorder.store(*recipe);
  auto ticket = std::make_shared<Ticket>();
  stored.id = ticket->id = recorder.new_id();
  recorder.write(stored);
  return ticket;
}

cl_int record_status(const std::shared_ptr<Ticket> &build, cl_int status) {
  const auto lock = Recorder::get().lock();
  if (build) Recorder::get().write(BuildStatus{build->id, static_cast<uint32_t>(-status)});
  return status;
}

Unit unit_of(cl_program program, const std::string &source, const char *options, const EmbeddedHeaders &headers) {
  const auto devices = info_list<cl_device_id>(next.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  Unit unit = gather_unit(source, options ? options : "", headers,
                          devices.empty() ? "" : info_text(next.clGetDeviceInfo, devices[0], CL_DEVICE_EXTENSIONS));
  if (unit.lacks_files) warn("the name of an included file is unknown, so a replay will need the original folders");
  return unit;
}

cl_program create_with_source(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                              cl_int *status) {
  const cl_program program = next.clCreateProgramWithSource(context, count, strings, lengths, status);
  std::string source;
  for (cl_uint i = 0; program && i < count; ++i)
    source.append(strings[i], lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : std::strlen(strings[i]));
  return add(program, {std::move(source)});
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
                              const unsigned char **binaries, cl_int *statuses, cl_int *status) {
  const cl_program program = next.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
  if (!program) return program;
  const std::string_view binary(reinterpret_cast<const char *>(binaries[0]), sizes[0]);
  auto recipe = recall_sources(binary);
  if (!recipe) {
    warn("the program loads a binary whose source is unknown, so this recording replays only on the same driver");
    recipe = {.form = Program::Form::Binary, .code = Data::of(std::string(binary))};
  }
  return add(program, {.recipe = std::move(recipe)});
}

cl_program create_with_il(cl_context context, const void *code, size_t size, cl_int *status) {
  return add_spirv_program(next.clCreateProgramWithIL(context, code, size, status), code, size);
}

cl_int specialise(cl_program program, cl_uint constant, size_t size, const void *value) {
  const cl_int status = next.clSetProgramSpecializationConstant(program, constant, size, value);
  if (const auto state = find(program); status == CL_SUCCESS && state && state->recipe)
    state->recipe->specialisations.push_back({constant, {static_cast<const char *>(value), size}});
  return status;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options, Notify notify,
             void *data) {
  std::shared_ptr<Ticket> ticket;
  if (const auto state = find(program)) {
    if (state->source) state->recipe = {.units = {unit_of(program, *state->source, options, {})}};
    if (state->recipe && state->recipe->code.size) state->recipe->options = options ? options : "";
    if (state->recipe && state->recipe->form == Program::Form::Compiled) state->recipe->form = Program::Form::Linked;
    state->built = ticket = record_build(state->recipe);
  }
  return record_status(ticket, next.clBuildProgram(program, count, devices, options, notify, data));
}

cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
               cl_uint header_count, const cl_program *header_programs, const char **header_names, Notify notify,
               void *data) {
  std::shared_ptr<Ticket> ticket;
  if (const auto state = find(program); state && state->source) {
    EmbeddedHeaders headers;
    for (cl_uint i = 0; header_programs && header_names && i < header_count; ++i)
      if (const auto header = find(header_programs[i]); header && header->source && header_names[i])
        headers.emplace(header_names[i], *header->source);
    state->recipe = {.form = Program::Form::Compiled, .units = {unit_of(program, *state->source, options, headers)}};
    ticket = record_build(state->recipe);
  } else if (state && state->recipe && state->recipe->form == Program::Form::Intermediate) {
    state->recipe->options = options ? options : "";
  }
  return record_status(ticket, next.clCompileProgram(program, count, devices, options, header_count, header_programs,
                                                     header_names, notify, data));
}

/// Libraries dissolve into their units. Gives nothing if a part has no source.
std::optional<Program> linked_recipe(const char *options, cl_uint count, const cl_program *parts) {
  if (!count || !parts) return std::nullopt;
  Program recipe{.form = Program::Form::Linked, .options = options ? options : ""};
  for (cl_uint i = 0; i < count; ++i) {
    const auto part = find(parts[i]);
    if (!part || !part->recipe || part->recipe->form == Program::Form::Binary) return std::nullopt;
    const Program &given = *part->recipe;
    recipe.units.insert(recipe.units.end(), given.units.begin(), given.units.end());
    recipe.modules.insert(recipe.modules.end(), given.modules.begin(), given.modules.end());
    if (given.form == Program::Form::Intermediate) recipe.modules.push_back(module_of(given));
  }
  return recipe;
}

// The callback may use the new program, so it must come after the recorder has learned of that.
cl_program link_parts(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                      cl_uint part_count, const cl_program *parts, Notify notify, void *data, cl_int *status) {
  ProgramState state{.recipe = linked_recipe(options, part_count, parts)};
  if (!options || !std::strstr(options, "-create-library")) state.built = record_build(state.recipe);
  cl_int result = CL_SUCCESS;
  const cl_program program = next.clLinkProgram(context, count, devices, options, part_count, parts, nullptr,
                                                notify ? nullptr : data, &result);
  record_status(state.built, result);
  if (status) *status = result;
  add(program, std::move(state));
  if (program && notify) notify(program, data);
  return program;
}

cl_int get_program_info(cl_program program, cl_program_info name, size_t size, void *value, size_t *size_out) {
  const cl_int status = next.clGetProgramInfo(program, name, size, value, size_out);
  if (status != CL_SUCCESS || name != CL_PROGRAM_BINARIES || !value) return status;
  const auto state = find(program);
  if (!state || !state->recipe || state->recipe->form == Program::Form::Binary) return status;
  const auto sizes = info_list<size_t>(next.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const auto *const binaries = static_cast<const char *const *>(value);
  for (size_t i = 0; i < sizes.size(); ++i)
    if (binaries[i] && sizes[i]) remember_sources({binaries[i], sizes[i]}, *state->recipe);
  return status;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_out) {
  std::string version = name == CL_DRIVER_VERSION ? info_text(next.clGetDeviceInfo, device, name) : "";
  if (version.empty()) return next.clGetDeviceInfo(device, name, size, value, size_out);
  version += driver_version_mark();
  if (value && size <= version.size()) return next.clGetDeviceInfo(device, name, size, value, size_out);
  if (value) std::memcpy(value, version.c_str(), version.size() + 1);
  if (size_out) *size_out = version.size() + 1;
  return CL_SUCCESS;
}

} // namespace

cl_program add_spirv_program(cl_program program, const void *code, size_t size) {
  if (!program) return program;
  return add(program, {.recipe = Program{.form = Program::Form::Intermediate,
                                         .code = Data::of({static_cast<const char *>(code), size})}});
}

void hook_programs(Table &table) {
  table.clCreateProgramWithSource = guarded<create_with_source>;
  table.clCreateProgramWithBinary = guarded<create_with_binary>;
  table.clCreateProgramWithIL = guarded<create_with_il>;
  hook<&Table::clCreateProgramWithBuiltInKernels>(table,
                                                  [](auto call, auto... args) { return add(call(args...), {}); });
  table.clSetProgramSpecializationConstant = guarded<specialise>;
  table.clBuildProgram = guarded<build>;
  table.clCompileProgram = guarded<compile>;
  table.clLinkProgram = guarded<link_parts>;
  table.clGetProgramInfo = guarded<get_program_info>;
  if (!Recorder::get().request().use_binary_caches) table.clGetDeviceInfo = guarded<get_device_info>;
  count_references<&Recorder::programs, &Table::clRetainProgram, &Table::clReleaseProgram>(table);
}

} // namespace runnel::capture::record
