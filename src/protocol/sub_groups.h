#pragma once

#include "protocol/unit.h"

#include <cstdlib>

namespace runnel::compiler {

inline constexpr std::string_view sub_group_attribute = "intel_reqd_sub_group_size";

/// 0 if the kernel leaves it to the device.
inline unsigned required_sub_group_size(const KernelInfo &kernel) {
  const size_t at = kernel.attributes.find(sub_group_attribute);
  if (at == std::string::npos) return 0;
  return std::strtoul(&kernel.attributes[at + sub_group_attribute.size()] + 1, nullptr, 10);
}

/// On a device whose own size is `usual`. The build has refused a size that the device lacks, if it can matter.
inline unsigned sub_group_size_of(const KernelInfo &kernel, unsigned usual) {
  const unsigned required = kernel.uses_sub_groups ? required_sub_group_size(kernel) : 0;
  return required ? required : usual;
}

} // namespace runnel::compiler
