#pragma once

#include "protocol/unit.h"

#include <cstdlib>

namespace runnel::compiler {

inline constexpr std::string_view sub_group_attribute = "intel_reqd_sub_group_size";

/// 0 if the kernel lacks it.
inline unsigned attribute_value(const KernelInfo &kernel, std::string_view name) {
  const size_t at = kernel.attributes.find(name);
  return at == std::string::npos ? 0 : std::strtoul(&kernel.attributes[at + name.size()] + 1, nullptr, 10);
}

inline unsigned required_sub_group_size(const KernelInfo &kernel) {
  return attribute_value(kernel, sub_group_attribute);
}
/// Only SPIR-V can require that.
inline unsigned required_sub_group_count(const KernelInfo &kernel) {
  return attribute_value(kernel, "reqd_num_sub_groups");
}

/// On a device whose own size is `usual`. The build has refused a size that the device lacks, if it can matter.
inline unsigned sub_group_size_of(const KernelInfo &kernel, unsigned usual) {
  const unsigned required = kernel.uses_sub_groups ? required_sub_group_size(kernel) : 0;
  return required ? required : usual;
}

} // namespace runnel::compiler
