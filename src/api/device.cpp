#include "api/guard.h"
#include "api/platform.h"
#include "runtime/event.h"

#include <algorithm>

namespace {

struct Partition {
  std::vector<cl_uint> unit_counts;
  std::vector<cl_device_partition_property> properties;
};

Partition partition_equally(cl_uint units, const cl_device_partition_property *properties) {
  const cl_device_partition_property each = properties[1];
  require(each > 0 && properties[2] == 0, CL_INVALID_VALUE, "CL_DEVICE_PARTITION_EQUALLY takes one positive count");
  require(each <= units, CL_INVALID_DEVICE_PARTITION_COUNT, "the device has {} compute units, not {}", units, each);
  require(each < units, CL_DEVICE_PARTITION_FAILED, "one part of {} compute units is the whole device", each);
  return {std::vector<cl_uint>(units / each, each), {properties, properties + 3}};
}

Partition partition_by_counts(cl_uint units, const cl_device_partition_property *properties) {
  Partition partition;
  const cl_device_partition_property *count = properties + 1;
  for (cl_uint left = units; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *count++) {
    require(*count > 0 && *count <= left, CL_INVALID_DEVICE_PARTITION_COUNT,
            "the counts must be positive and add up to at most {}", units);
    partition.unit_counts.push_back(*count);
  }
  require(!partition.unit_counts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
  partition.properties.assign(properties, count + 1);
  partition.properties.push_back(0);
  return partition;
}

Partition parse_partition(const DeviceInfo &info, const cl_device_partition_property *properties) {
  require(properties, CL_INVALID_VALUE, "the properties are null");
  require(info.partitionable, CL_INVALID_VALUE, "the device cannot be partitioned");
  if (*properties == CL_DEVICE_PARTITION_EQUALLY) return partition_equally(info.compute_units, properties);
  if (*properties == CL_DEVICE_PARTITION_BY_COUNTS) return partition_by_counts(info.compute_units, properties);
  fail(CL_INVALID_VALUE, "{:#x} is not a way to partition this device", *properties);
}

bool is_root(cl_device_id handle) {
  const Device *device = try_lookup<Device>(handle);
  return device && !device->parent();
}

} // namespace

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                      cl_uint *count) {
  return guard(__func__, [&] {
    require_platform(platform);
    require(devices ? capacity > 0 : count != nullptr, CL_INVALID_VALUE, "there is no room for an answer");
    if (count) *count = 0;
    const std::vector<cl_device_id> found = handles_of(devices_of_type(type));
    if (devices) std::copy_n(found.begin(), std::min<size_t>(capacity, found.size()), devices);
    if (count) *count = found.size();
  });
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties, cl_uint capacity,
                          cl_device_id *devices, cl_uint *count) {
  return guard(__func__, [&] {
    auto &parent = lookup<Device>(device);
    const Partition partition = parse_partition(parent.info(), properties);
    if (devices) {
      require(capacity >= partition.unit_counts.size(), CL_INVALID_VALUE,
              "the partition has {} sub-devices, but there is room for {}", partition.unit_counts.size(), capacity);
      std::vector<Ref<Device>> made;
      made.reserve(partition.unit_counts.size());
      for (cl_uint first = 0; const cl_uint units : partition.unit_counts)
        made.push_back(parent.partition(std::exchange(first, first + units), units, partition.properties));
      for (Ref<Device> &sub_device : made) *devices++ = to_user(std::move(sub_device));
    }
    if (count) *count = partition.unit_counts.size();
  });
}

cl_int clRetainDevice(cl_device_id device) { return is_root(device) ? CL_SUCCESS : retain<Device>(__func__, device); }

cl_int clReleaseDevice(cl_device_id device) { return is_root(device) ? CL_SUCCESS : release<Device>(__func__, device); }

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp, cl_ulong *host_timestamp) {
  return guard(__func__, [&] {
    lookup<Device>(device);
    require(device_timestamp && host_timestamp, CL_INVALID_VALUE, "a pointer for a timestamp is null");
    *device_timestamp = *host_timestamp = host_time();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp) {
  return guard(__func__, [&] {
    lookup<Device>(device);
    require(host_timestamp, CL_INVALID_VALUE, "the pointer for the timestamp is null");
    *host_timestamp = host_time();
  });
}
