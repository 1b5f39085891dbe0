#include "runtime/device.h"

#include "support/error.h"

#include <algorithm>

namespace runnel {

compiler::Dialect dialect_of(const DeviceInfo &info) {
  compiler::Dialect dialect{.inline_assembly = info.inline_assembly, .sub_group_sizes = info.sub_group_sizes};
  for (const cl_name_version &extension : info.extensions) dialect.extensions.emplace_back(extension.name);
  for (const cl_name_version &feature : info.features) dialect.features.emplace_back(feature.name);
  return dialect;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): those that override it keep the unit.
std::shared_ptr<Executable> Executable::load_derived(std::shared_ptr<const compiler::Unit>, HostFunctions) {
  internal_error("this device's kernels cannot call the host");
}

Device::Device(DeviceInfo info, Ref<Device> parent, std::vector<cl_device_partition_property> type)
    : Object(ObjectKind::Device), info_(std::move(info)), dialect_(dialect_of(info_)), parent_(std::move(parent)),
      partition_type_(std::move(type)) {}

bool Device::supports(std::string_view name) const {
  return std::ranges::count(dialect_.extensions, name) || std::ranges::count(dialect_.features, name);
}

} // namespace runnel
