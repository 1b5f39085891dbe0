#include "runtime/kernel.h"

#include "support/error.h"

#include <algorithm>

namespace runnel {
namespace {

/// `const` promises nothing, as it can be cast away.
bool is_read_only(const compiler::ArgumentInfo &argument, const Memory &memory) {
  return memory.flags() & CL_MEM_READ_ONLY || argument.address_qualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
         argument.access_qualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

} // namespace

Kernel::Kernel(Program &program, std::string_view name) : Object(ObjectKind::Kernel), program_(program) {
  const std::lock_guard lock(program.mutex_);
  program.require_common_definition(name);
  for (size_t i = 0; i < program.builds_.size(); ++i) {
    const Program::Build &build = program.builds_[i];
    if (build.status == CL_BUILD_NONE) continue;
    Loaded &loaded = loaded_.emplace_back(Loaded{program.devices_[i].get()});
    if (!build.executable) continue;
    loaded.unit = build.unit;
    info_ = loaded.info = build.kernel(name);
    loaded.kernel = {build.executable, &build.executable->kernel(info_ - build.unit->kernels.data())};
  }
  block_.resize(info_->argument_block_size);
  arguments_.resize(info_->arguments.size());
  ++program.kernel_count_;
}

Kernel::Kernel(const Kernel &other)
    : Object(ObjectKind::Kernel), program_(other.program_), info_(other.info_), loaded_(other.loaded_),
      block_(other.block_), arguments_(other.arguments_), reach_(other.reach_) {
  ++program_->kernel_count_;
}

Kernel::~Kernel() { --program_->kernel_count_; }

Ref<Kernel> Kernel::clone() const { return Ref<Kernel>::adopt(new Kernel(*this)); }

const Kernel::Loaded &Kernel::loaded_on(const Device &device) const {
  for (const Device *candidate = &device; candidate; candidate = candidate->parent()) {
    const auto loaded = std::ranges::find(loaded_, candidate, &Loaded::device);
    if (loaded == loaded_.end()) continue;
    if (loaded->kernel) return *loaded;
    break; // Its parent's code was built with other options.
  }
  fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program of kernel '{}' has not been built for this device", info_->name);
}

void Kernel::set_value(cl_uint index, const void *bytes) {
  const compiler::ArgumentInfo &slot = info_->arguments[index];
  std::copy_n(static_cast<const std::byte *>(bytes), slot.size, block_.begin() + slot.offset);
  if (index == 0 && !arguments_[0].is_set)
    for (const Loaded &loaded : loaded_)
      if (loaded.kernel) loaded.device->expect_launch(loaded.kernel);
  arguments_[index].is_set = true;
}

void Kernel::set_memory(cl_uint index, Memory *memory) {
  const void *address = memory ? memory->argument_address() : nullptr;
  set_value(index, static_cast<const void *>(&address));
  Argument &argument = arguments_[index];
  argument.svm = {};
  if (argument.memory.address() != memory) argument.memory = WeakMemory(memory);
}

void Kernel::set_svm_pointer(cl_uint index, const void *pointer) {
  set_memory(index, nullptr);
  if (!pointer) return;
  set_value(index, static_cast<const void *>(&pointer));
  arguments_[index].svm = context().svm().find(pointer).value_or(SvmHeap::Block{nullptr, SIZE_MAX});
}

uint64_t Kernel::local_bytes(const Device &device) const {
  uint64_t total = info(device).local_bytes;
  for (const compiler::ArgumentInfo &slot : info_->arguments) {
    if (slot.kind != compiler::ArgumentKind::Local) continue;
    uint64_t bytes = 0;
    std::memcpy(&bytes, &block_[slot.offset], sizeof bytes);
    if (__builtin_add_overflow(total, bytes, &total)) return UINT64_MAX;
  }
  return total;
}

Launch Kernel::make_launch(const Device &device, const NDRange &range) const {
  const Loaded &loaded = loaded_on(device);
  Launch launch{loaded.kernel, range, block_};
  const SvmHeap &heap = context().svm();
  launch.uses_svm = reach_ == Reach::System || (reach_ == Reach::Blocks && heap.largest() > 0);
  launch.largest_object =
      reach_ == Reach::System ? SIZE_MAX : std::max<size_t>(heap.largest(), loaded.unit->variable_bytes);
  for (uint32_t index = 0; index < arguments_.size(); ++index) {
    const Argument &argument = arguments_[index];
    const std::string &name = info_->arguments[index].name;
    require(argument.is_set, CL_INVALID_KERNEL_ARGS, "argument {} ('{}') of kernel '{}' has not been set", index, name,
            info_->name);
    if (const SvmHeap::Block &block = argument.svm; block.size) {
      require(!block.space || block.space == device.own_memory(), CL_INVALID_KERNEL_ARGS,
              "argument {} ('{}') of kernel '{}' is in another device's memory", index, name, info_->name);
      launch.uses_svm = true;
      launch.largest_object = std::max(launch.largest_object, block.size);
      launch.blocks.push_back({index, reinterpret_cast<uintptr_t>(block.begin), block.size});
    }
    if (!argument.memory.address()) continue;
    Ref<Memory> memory = argument.memory.lock();
    require(memory.get(), CL_INVALID_KERNEL_ARGS,
            "argument {} ('{}') of kernel '{}' has been released since it was set", index, name, info_->name);
    launch.largest_object = std::max(launch.largest_object, memory->size());
    if (launch.memories.empty()) launch.memories.reserve(arguments_.size() - index);
    std::byte *const address = memory->data();
    const bool read_only = is_read_only(loaded.info->arguments[index], *memory);
    const bool is_in_svm = heap.largest() > 0 && memory->flags() & CL_MEM_USE_HOST_PTR && heap.find(address);
    launch.memories.push_back(
        {index, info_->arguments[index].offset, std::move(memory), address, read_only, is_in_svm});
  }
  return launch;
}

} // namespace runnel
