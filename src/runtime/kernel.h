#pragma once

#include "runtime/command.h"
#include "runtime/program.h"

#include <algorithm>

namespace runnel {

/// As the specification allows, setting arguments is not safe against other uses of the same kernel object.
class Kernel final : public Object<_cl_kernel> {
public:
  static constexpr HandleTraits traits{"kernel", CL_INVALID_KERNEL, ObjectKind::Kernel};

  Kernel(Program &program, std::string_view name);
  Ref<Kernel> clone() const;

  Program &program() const { return *program_; }
  Context &context() const { return program_->context(); }
  /// Its name and arguments, which are the same on all devices. For the rest, ask about a device.
  const compiler::KernelInfo &info() const { return *info_; }
  const compiler::KernelInfo &info(const Device &device) const { return *loaded_on(device).info; }
  const std::shared_ptr<DeviceKernel> &on(const Device &device) const { return loaded_on(device).kernel; }

  /// The caller has checked that the argument is of the matching kind.
  void set_value(cl_uint index, const void *bytes);
  /// A buffer or an image, or null.
  void set_memory(cl_uint index, Memory *memory);
  void set_svm_pointer(cl_uint index, const void *pointer);
  void set_local_size(cl_uint index, uint64_t bytes) { set_value(index, &bytes); }
  void set_sampler(cl_uint index, uint64_t bits) { set_value(index, &bits); }
  /// Beyond its arguments, by following pointers: the context's blocks of shared memory, or the application's too.
  enum class Reach : uint8_t { Arguments, Blocks, System };
  void allow_indirect(Reach reach) { reach_ = std::max(reach_, reach); }
  Reach reach() const { return reach_; }
  bool has_all_arguments() const { return std::ranges::all_of(arguments_, &Argument::is_set); }

  /// The kernel's own local variables and its local arguments, as they are set now.
  uint64_t local_bytes(const Device &device) const;
  /// Captures the arguments. Throws CL_INVALID_KERNEL_ARGS.
  Launch make_launch(const Device &device, const NDRange &range) const;

private:
  struct Argument {
    bool is_set = false;
    SvmHeap::Block svm; ///< That an SVM pointer is in. For system memory, all addresses.
    WeakMemory memory;
  };
  struct Loaded {
    const Device *device;
    std::shared_ptr<DeviceKernel> kernel; ///< Null if its build gave no executable.
    Program::UnitPointer unit;
    const compiler::KernelInfo *info = nullptr;
  };

  Kernel(const Kernel &other);
  ~Kernel() override;
  /// Throws CL_INVALID_PROGRAM_EXECUTABLE if the program was not built for the device or one of its parents.
  const Loaded &loaded_on(const Device &device) const;

  Ref<Program> program_;
  const compiler::KernelInfo *info_ = nullptr;
  std::vector<Loaded> loaded_;
  std::vector<std::byte> block_;
  std::vector<Argument> arguments_;
  Reach reach_ = Reach::Arguments;
};

} // namespace runnel
