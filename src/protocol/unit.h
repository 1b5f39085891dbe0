#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace runnel::compiler {

/// What an argument's slot in the argument block holds.
enum class ArgumentKind : uint8_t {
  Value,   ///< The value's own bytes, structs included.
  Buffer,  ///< A global or constant address, 8 bytes.
  Local,   ///< 8 bytes: the size that the host set, which a device replaces with an offset.
  Image,   ///< The address of an ImageDescriptor, 8 bytes.
  Sampler, ///< The sampler's CLK_* bits, 8 bytes.
};

struct ArgumentInfo {
  ArgumentKind kind = ArgumentKind::Value;
  uint32_t offset = 0; ///< Of its slot in the argument block; a multiple of 8.
  uint32_t size = 0;   ///< Of its slot.
  std::string name;
  std::string type_name;
  cl_kernel_arg_address_qualifier address_qualifier = CL_KERNEL_ARG_ADDRESS_PRIVATE;
  cl_kernel_arg_access_qualifier access_qualifier = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier type_qualifier = CL_KERNEL_ARG_TYPE_NONE;
};

/// Facts about a kernel and all that it calls.
struct KernelInfo {
  std::string name;
  std::string attributes;
  std::vector<ArgumentInfo> arguments;
  uint32_t argument_block_size = 0;
  std::array<size_t, 3> required_local_size{}; ///< Zeros if there is none.
  uint64_t local_bytes = 0;                    ///< Declared in the kernel, without its arguments.
  uint64_t private_bytes = 0;                  ///< Per work-item, at most.
  bool needs_uniform_groups = true;
  /// False if any division into groups gives the same results: no local or group ids or sizes, local memory,
  /// barriers, async copies, sub-groups or collectives.
  bool observes_groups = true;
  bool uses_barriers = false;
  bool uses_sub_groups = false;
  bool uses_printf = false;

  bool has_local_arguments() const {
    return std::ranges::find(arguments, ArgumentKind::Local, &ArgumentInfo::kind) != arguments.end();
  }
};

/// The build options that still matter after the front end.
struct CodeOptions {
  bool optimise = true;
  bool debug_info = false;
  bool flush_denormals = false;
  bool relaxed_math = false;
  std::string save_temps_prefix; ///< Empty, or the path that -save-temps files begin with.
};

using Digest = std::array<uint8_t, 32>;

/// A compiled program in its portable form, the same for every device.
struct Unit {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::string bitcode; ///< For spir64, unoptimised, with built-ins still only declared.
  std::vector<KernelInfo> kernels;
  CodeOptions options;
  uint64_t variable_bytes = 0; ///< Program-scope variables in the global address space.
  Digest digest{};             ///< Of all the above; keys the native code in the cache.
};

} // namespace runnel::compiler
