#pragma once

#include "runtime/device_info.h"

/// What all devices have in common, because they share the compiler and the built-in library.
namespace runnel {

/// The extensions, the OpenCL C features, and the arithmetic and atomics.
void add_capabilities(DeviceInfo &info);
/// On arguments, variables and images. Needs max_allocation.
void add_common_limits(DeviceInfo &info);

} // namespace runnel
