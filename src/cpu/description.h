#pragma once

#include "runtime/device_info.h"

namespace runnel::cpu {

inline constexpr size_t max_group_size = 8192;

DeviceInfo describe_host();
/// Lists the extensions and the OpenCL C features, which the compiler then offers to kernels.
void add_capabilities(DeviceInfo &info);

} // namespace runnel::cpu
