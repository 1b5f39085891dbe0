#include "runtime/program.h"

#include "protocol/spirv_module.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace runnel {
namespace {

bool same_signature(const compiler::KernelInfo &a, const compiler::KernelInfo &b) {
  return std::ranges::equal(a.arguments, b.arguments, [](const auto &x, const auto &y) {
    return x.kind == y.kind && x.offset == y.offset && x.size == y.size && x.type_name == y.type_name &&
           x.access_qualifier == y.access_qualifier;
  });
}

} // namespace

Program::Program(Context &context, std::string source)
    : Object(ObjectKind::Program), context_(context), origin_(Origin::Source), source_(std::move(source)),
      devices_(context.devices().begin(), context.devices().end()), binaries_(devices_.size()),
      builds_(devices_.size()) {}

Program::Program(Context &context, compiler::IntermediateCode spirv) : Program(context, std::string()) {
  origin_ = Origin::Spirv;
  spirv_ = std::move(spirv);
  specialisation_sizes_ = spirv::Module(spirv_.bytes).specialisation_sizes();
}

Program::Program(Context &context, std::vector<Ref<Device>> devices, std::vector<UnitPointer> binaries)
    : Object(ObjectKind::Program), context_(context), origin_(Origin::Binary), devices_(std::move(devices)),
      binaries_(std::move(binaries)), builds_(devices_.size()) {
  for (size_t i = 0; i < builds_.size(); ++i) builds_[i].unit = binaries_[i];
}

Program::Program(Context &context, std::vector<Ref<Device>> devices)
    : Object(ObjectKind::Program), context_(context), origin_(Origin::Link), devices_(std::move(devices)),
      binaries_(devices_.size()), builds_(devices_.size()) {}

compiler::IntermediateCode Program::spirv() const {
  const std::lock_guard lock(mutex_);
  return spirv_;
}

void Program::specialise(uint32_t id, std::span<const std::byte> value) {
  using Specialisation = compiler::IntermediateCode::Specialisation;
  require(origin_ == Origin::Spirv, CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
  const auto size = specialisation_sizes_.find(id);
  require(size != specialisation_sizes_.end(), CL_INVALID_SPEC_ID, "no constant has the SpecId {}", id);
  Specialisation given{id};
  require(value.data() && value.size() == size->second && value.size() <= sizeof given.bits, CL_INVALID_VALUE,
          "constant {} takes {} bytes, not {}", id, size->second, value.data() ? value.size() : 0);
  std::memcpy(&given.bits, value.data(), value.size());
  const std::lock_guard lock(mutex_);
  // In order, as they are part of the cache's key.
  const auto place = std::ranges::lower_bound(spirv_.specialisations, id, {}, &Specialisation::id);
  if (place != spirv_.specialisations.end() && place->id == id)
    *place = given;
  else
    spirv_.specialisations.insert(place, given);
}

size_t Program::index_of(const Device &device) const {
  return std::ranges::find(devices_, &device, &Ref<Device>::get) - devices_.begin();
}

bool Program::has(const Device &device) const { return index_of(device) < devices_.size(); }

Program::Build Program::build_on(const Device &device) const {
  const std::lock_guard lock(mutex_);
  Build own = has(device) ? builds_[index_of(device)] : Build{};
  for (const Device *above = device.parent(); above && own.status == CL_BUILD_NONE; above = above->parent())
    if (has(*above) && builds_[index_of(*above)].status != CL_BUILD_NONE) return builds_[index_of(*above)];
  return own;
}

const compiler::KernelInfo *Program::Build::kernel(std::string_view name) const {
  if (!executable) return nullptr;
  const auto found = std::ranges::find(unit->kernels, name, &compiler::KernelInfo::name);
  return found == unit->kernels.end() ? nullptr : &*found;
}

const Program::Build &Program::first_executable() const {
  for (const Build &build : builds_)
    if (build.executable) return build;
  fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
}

bool Program::all_define(const compiler::KernelInfo &kernel) const {
  return std::ranges::all_of(builds_, [&](const Build &build) {
    if (!build.executable) return true;
    const compiler::KernelInfo *own = build.kernel(kernel.name);
    return own && same_signature(*own, kernel);
  });
}

void Program::require_common_definition(std::string_view kernel_name) const {
  const compiler::KernelInfo *kernel = first_executable().kernel(kernel_name);
  require(std::ranges::any_of(builds_, [&](const Build &build) { return build.kernel(kernel_name); }),
          CL_INVALID_KERNEL_NAME, "the program has no kernel named '{}'", kernel_name);
  require(kernel && all_define(*kernel), CL_INVALID_KERNEL_DEFINITION,
          "kernel '{}' is missing on a device, or has other arguments there", kernel_name);
}

std::vector<std::string> Program::kernel_names() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const compiler::KernelInfo &kernel : first_executable().unit->kernels)
    if (all_define(kernel)) names.push_back(kernel.name);
  return names;
}

void Program::begin_translation(std::span<const Ref<Device>> devices, std::string_view options) {
  const std::lock_guard lock(mutex_);
  require(kernel_count_ == 0, CL_INVALID_OPERATION, "the program still has {} kernel objects", kernel_count_.load());
  std::vector<Build> builds = builds_;
  for (const Ref<Device> &device : devices) {
    const size_t index = index_of(*device);
    require(builds_[index].status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "the program is already being built");
    builds[index] = {CL_BUILD_IN_PROGRESS, std::string(options), {}, binaries_[index]};
  }
  builds_ = std::move(builds);
}

compiler::Result Program::translate_for(Device &device, const Translation &translation) {
  const size_t index = index_of(device);
  compiler::Result result = translation(device, binaries_[index]);
  std::shared_ptr<Executable> executable;
  if (result.unit && result.unit->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    try {
      executable = device.load(result.unit);
    } catch (const Error &error) {
      result = {error.code(), result.log + "error: " + error.what() + "\n"};
    }
  }
  const std::lock_guard lock(mutex_);
  Build &build = builds_[index];
  build.log = result.log;
  if (result.unit) build.unit = result.unit;
  build.executable = std::move(executable);
  build.status = result.status == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  return result;
}

compiler::Result Program::translate(std::span<const Ref<Device>> devices, std::string_view options,
                                    const Translation &translation) {
  begin_translation(devices, options);
  compiler::Result outcome;
  for (size_t i = 0; i < devices.size(); ++i) {
    try {
      compiler::Result result = translate_for(*devices[i], translation);
      if (outcome.status == CL_SUCCESS) outcome = std::move(result);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      for (const Ref<Device> &device : devices.subspan(i)) {
        Build &build = builds_[index_of(*device)];
        build.status = CL_BUILD_ERROR;
        build.log = "out of memory\n"; // Short enough to need no allocation.
      }
      throw;
    }
  }
  return outcome;
}

} // namespace runnel
