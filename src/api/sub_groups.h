#pragma once

#include "protocol/sub_groups.h"
#include "runtime/kernel.h"

namespace runnel::api {

inline size_t sub_group_size(const Kernel &kernel, const Device &device) {
  const unsigned required = compiler::required_sub_group_size(kernel.info(device));
  return std::ranges::count(device.info().sub_group_sizes, required) ? required : device.info().sub_group_size;
}

} // namespace runnel::api
