#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

/// The CUDA driver API, declared here so that building needs no toolkit, and opened at run time.
namespace runnel::cuda {

enum class Result : int {};
enum class Attribute : int {};
enum class FunctionAttribute : int {};
enum class JitOption : int {};

#define CUDA_CONSTANT(type, name, value) inline constexpr type name{value};
#include "libcuda/driver_constants.def"
#undef CUDA_CONSTANT

using ContextHandle = struct OpaqueContext *;
using StreamHandle = struct OpaqueStream *;
using EventHandle = struct OpaqueEvent *;
using ModuleHandle = struct OpaqueModule *;
using LibraryHandle = struct OpaqueLibrary *;
using GraphHandle = struct OpaqueGraph *;
using GraphExecHandle = struct OpaqueGraphExec *;
using NodeHandle = struct OpaqueNode *;
using LinkHandle = struct OpaqueLink *;
using FunctionHandle = struct OpaqueFunction *;

/// CUDA_MEMCPY3D.
struct BoxCopy {
  struct Side {
    size_t origin_and_level[4]{};
    unsigned memory_type = CU_MEMORYTYPE_UNIFIED;
    void *host = nullptr;
    std::byte *address = nullptr;
    void *array_and_reserved[2]{};
    size_t row_pitch = 0;
    size_t rows_in_slice = 0;
  };

  Side from;
  Side to;
  size_t region[3];
};

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct GridLaunch {
  FunctionHandle function;
  unsigned grid[3];
  unsigned block[3];
  unsigned local_bytes;
  void **parameters;
  void **extra = nullptr;
};

struct Driver {
#define CUDA_FUNCTION(name, suffix, ...) Result (*name)(__VA_ARGS__) = nullptr;
#include "libcuda/driver_functions.def"
#undef CUDA_FUNCTION
};

/// Valid once open_driver() has succeeded.
extern const Driver &driver;

/// Loads libcuda and starts it. Throws the reason if that cannot be done.
void open_driver();
/// CUDA does not work in the child of a process that has started it.
bool was_started_before_a_fork();
inline constexpr const char *refused_after_a_fork = "the child of a fork cannot use a GPU that its parent has listed";
std::string describe(Result result);

} // namespace runnel::cuda
