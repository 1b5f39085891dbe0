#pragma once

#include "protocol/build.h"

#include <span>

namespace runnel {

/// The extensions and OpenCL C features of every device.
std::span<const cl_name_version> common_capabilities();
inline constexpr cl_name_version nvidia_capability{CL_MAKE_VERSION(1, 0, 0), "cl_nv_device_attribute_query"};
/// Not for the GPU: programs that find it take sub-groups of 8 or 16 for granted.
inline constexpr cl_name_version cpu_capability{CL_MAKE_VERSION(1, 0, 0), "cl_intel_subgroups"};

/// Those that a kernel may require.
std::vector<uint32_t> cpu_sub_group_sizes(unsigned usual);

/// For tools, which have no device to ask.
compiler::Dialect common_dialect(std::vector<uint32_t> sub_group_sizes);
compiler::Dialect cpu_dialect(unsigned usual_sub_group_size = 8);

} // namespace runnel
