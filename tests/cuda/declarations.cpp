// Compiles only if Runnel's declarations of the CUDA driver API agree with NVIDIA's header. Built where that is
// installed.
#include "libcuda/driver.h"

#include <cudaTypedefs.h>

#include <array>
#include <type_traits>

// The header has only a later form, which CUDA 12.1 lacks.
#undef cuCtxCreate
std::remove_pointer_t<PFN_cuCtxCreate_v3020> cuCtxCreate;

namespace {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CUDA_CONSTANT(type, name, value) static_assert((name) == (value));
#include "libcuda/driver_constants.def"

// NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
template <class Result, class... Parameters> constexpr auto sizes(Result (*)(Parameters...)) {
  return std::array{sizeof(Result), sizeof(Parameters)...};
}

// The header renames many functions, so ours are declared afresh.
#define CUDA_FUNCTION(name, suffix, ...)                                                                               \
  static_assert(sizes(static_cast<Result (*)(__VA_ARGS__)>(nullptr)) == sizes(static_cast<decltype(&::name)>(nullptr)));
using runnel::cuda::Attribute, runnel::cuda::BoxCopy, runnel::cuda::ContextHandle, runnel::cuda::EventHandle,
    runnel::cuda::FunctionAttribute, runnel::cuda::FunctionHandle, runnel::cuda::JitOption, runnel::cuda::LinkHandle,
    runnel::cuda::ModuleHandle, runnel::cuda::Result, runnel::cuda::StreamHandle;
using runnel::cuda::GraphExecHandle, runnel::cuda::GraphHandle, runnel::cuda::GridLaunch, runnel::cuda::LibraryHandle,
    runnel::cuda::NodeHandle;
#include "libcuda/driver_functions.def"

static_assert(sizeof(GridLaunch) == sizeof(CUDA_KERNEL_NODE_PARAMS_v1));
static_assert(offsetof(GridLaunch, parameters) == offsetof(CUDA_KERNEL_NODE_PARAMS_v1, kernelParams));
static_assert(sizeof(BoxCopy) == sizeof(CUDA_MEMCPY3D));
static_assert(offsetof(BoxCopy, from.memory_type) == offsetof(CUDA_MEMCPY3D, srcMemoryType));
static_assert(offsetof(BoxCopy, from.address) == offsetof(CUDA_MEMCPY3D, srcDevice));
static_assert(offsetof(BoxCopy, to.row_pitch) == offsetof(CUDA_MEMCPY3D, dstPitch));
static_assert(offsetof(BoxCopy, to.rows_in_slice) == offsetof(CUDA_MEMCPY3D, dstHeight));
static_assert(offsetof(BoxCopy, region) == offsetof(CUDA_MEMCPY3D, WidthInBytes));

} // namespace
