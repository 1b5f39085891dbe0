#pragma once

#include "capture/format/blocks.h"
#include "capture/format/geometry.h"
#include "capture/format/info.h"
#include "capture/format/records.h"
#include "support/error.h"

#include <map>

namespace runnel::capture {

/// Throws an error that names the call and its code.
void check(cl_int status, const char *call);

/// A build failed for an extension that the device does not have.
struct MissingExtension : Error {
  MissingExtension(const std::string &name, const std::string &reason)
      : Error(CL_BUILD_PROGRAM_FAILURE, reason), extension(name) {}
  std::string extension;
};

/// Owns one reference.
template <class Handle> using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Calls a function whose last parameter is errcode_ret.
template <class Release, class Function, class... Args>
auto create(const char *call, Release release, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  auto handle = function(args..., &status);
  check(status, call);
  return Owned<decltype(handle)>(handle, release);
}

/// The devices of all platforms that this process sees, with `id` as the index.
std::vector<Device> visible_devices();

/// The device that a replay runs on, with a context and what has been built for it.
class Target {
public:
  /// Included files are written into `folder`.
  Target(size_t index, std::string folder);

  cl_device_id device() const { return device_; }
  cl_context context() const { return context_.get(); }
  /// In order, for the replay's own commands.
  cl_command_queue queue() const { return queue_.get(); }
  /// Whether the device takes groups of this size at all.
  bool fits_group(const Range &range) const { return group_size(range) <= largest_group_; }

  /// The program must hold its sources. Throws the log if the build fails. A program with variables is new each time.
  Owned<cl_program> program(const Program &program, const std::string &prelude = "");
  /// Whether it keeps values from one launch to the next.
  bool has_variables(cl_program program) const;
  static Owned<cl_kernel> kernel(const Owned<cl_program> &program, const std::string &name);

  std::string common_prelude;    ///< Goes before every source.
  std::string recorded_platform; ///< Only that one gets its vendor's options.

private:
  Owned<cl_program> build(const Program &program, const std::string &prelude) const;
  Owned<cl_program> build_unit(const Unit &unit, const std::string &prelude, bool to_link) const;
  Owned<cl_program> link(const Program &program, const std::string &prelude) const;
  Owned<cl_program> load_spirv(const Module &module) const;
  Owned<cl_program> load_code(const Program &program) const;
  void check_build(cl_int status, cl_program program) const;
  bool is_recorded_platform() const { return recorded_platform == description_.platform; }

  cl_device_id device_;
  Device description_;
  uint64_t largest_group_;
  std::string folder_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  std::map<Hash128, Owned<cl_program>> built_;
};

} // namespace runnel::capture
