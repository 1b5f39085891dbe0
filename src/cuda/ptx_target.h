#pragma once

#include "compiler/compiler.h"
#include "gpu/target.h"

#include <memory>
#include <string_view>

/// Making PTX, which needs no GPU and no part of CUDA.
namespace runnel::cuda {

inline constexpr unsigned warp_size = 32;
/// Volta, the first whose threads make progress independently.
inline constexpr int oldest_compute_capability = 70;

/// For an architecture such as "sm_90". Throws CL_INVALID_VALUE for one that is unknown or too old.
std::unique_ptr<gpu::Target> make_target(std::string_view architecture);

/// The language that NVIDIA devices accept.
compiler::Dialect dialect();

} // namespace runnel::cuda
