#include "runtime/device.h"

#include <algorithm>

namespace runnel {

Device::Device(DeviceInfo info, Ref<Device> parent, std::vector<cl_device_partition_property> type)
    : Object(ObjectKind::Device), info_(std::move(info)), parent_(std::move(parent)), partition_type_(std::move(type)) {
  for (const cl_name_version &extension : info_.extensions) dialect_.extensions.emplace_back(extension.name);
  for (const cl_name_version &feature : info_.features) dialect_.features.emplace_back(feature.name);
  dialect_.inline_assembly = info_.inline_assembly;
}

bool Device::supports(std::string_view name) const {
  return std::ranges::count(dialect_.extensions, name) || std::ranges::count(dialect_.features, name);
}

} // namespace runnel
