#pragma once

#include "runtime/device.h"

namespace runnel::api {

inline constexpr cl_version opencl_version = CL_MAKE_VERSION(3, 1, 0);

cl_platform_id the_platform();
/// Null stands for the platform too.
void require_platform(cl_platform_id platform);
/// The root devices of a type, of which there is at least one.
std::vector<Ref<Device>> devices_of_type(cl_device_type type);
/// The distinct devices of an application's list.
std::vector<Ref<Device>> device_list(cl_uint count, const cl_device_id *devices);
std::vector<cl_device_id> handles_of(std::span<const Ref<Device>> devices);
/// The names, with spaces between them.
std::string joined_names(std::span<const cl_name_version> extensions);

} // namespace runnel::api
