#pragma once

#include "cuda/gpu.h"
#include "runtime/device_info.h"

namespace runnel::cuda {

/// Needs no context. Throws the reason if the card cannot be used.
DeviceInfo describe(const Gpu &gpu, size_t total_bytes);

} // namespace runnel::cuda
