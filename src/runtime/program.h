#pragma once

#include "runtime/context.h"

#include <functional>

namespace runnel {

class Program final : public Object<_cl_program> {
public:
  static constexpr HandleTraits traits{"program", CL_INVALID_PROGRAM, ObjectKind::Program};

  using UnitPointer = std::shared_ptr<const compiler::Unit>;
  enum class Origin : uint8_t { Source, Spirv, Binary, Link };

  /// The state of the program on one device.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    UnitPointer unit;
    std::shared_ptr<Executable> executable;

    /// Null if the executable has none of that name.
    const compiler::KernelInfo *kernel(std::string_view name) const;
  };

  /// Makes a device's unit. It is given the binary that the program was created with, if any.
  using Translation = std::function<compiler::Result(const Device &device, const UnitPointer &binary)>;

  Program(Context &context, std::string source);
  /// Throws CL_INVALID_VALUE unless the bytes are a whole list of SPIR-V instructions.
  Program(Context &context, compiler::IntermediateCode spirv);
  /// With one binary for each device.
  Program(Context &context, std::vector<Ref<Device>> devices, std::vector<UnitPointer> binaries);
  /// The empty program that a link fills.
  Program(Context &context, std::vector<Ref<Device>> devices);

  Context &context() const { return *context_; }
  Origin origin() const { return origin_; }
  const std::string &source() const { return source_; }
  /// With the values that have been set so far.
  compiler::IntermediateCode spirv() const;
  void specialise(uint32_t id, std::span<const std::byte> value);
  std::span<const Ref<Device>> devices() const { return devices_; }
  bool has(const Device &device) const;
  Build build_on(const Device &device) const;
  /// Of the kernels that all its executables define alike. Throws CL_INVALID_PROGRAM_EXECUTABLE.
  std::vector<std::string> kernel_names() const;

  /// Builds, compiles or links for the devices. Returns the first failure, if there is one, and otherwise a success.
  compiler::Result translate(std::span<const Ref<Device>> devices, std::string_view options,
                             const Translation &translation);

private:
  friend class Kernel;

  size_t index_of(const Device &device) const;
  // These three need the mutex.
  const Build &first_executable() const;
  bool all_define(const compiler::KernelInfo &kernel) const;
  void require_common_definition(std::string_view kernel_name) const;
  void begin_translation(std::span<const Ref<Device>> devices, std::string_view options);
  compiler::Result translate_for(Device &device, const Translation &translation);

  Ref<Context> context_;
  Origin origin_;
  std::string source_;
  std::vector<Ref<Device>> devices_;
  std::vector<UnitPointer> binaries_;
  std::atomic<uint32_t> kernel_count_{0};
  mutable std::mutex mutex_;
  std::vector<Build> builds_;
  compiler::IntermediateCode spirv_;
  std::map<uint32_t, size_t> specialisation_sizes_;
};

} // namespace runnel
