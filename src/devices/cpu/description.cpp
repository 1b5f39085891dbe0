#include "devices/cpu/description.h"

#include "devices/cpu/host/architecture.h"
#include "devices/cpu/host_processor.h"
#include "protocol/capabilities.h"
#include "runtime/capabilities.h"
#include "runtime/host_resources.h"
#include "support/log.h"
#include "support/settings.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>

namespace runnel::cpu {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;

cl_uint clock_mhz() {
  if (unsigned kilohertz = 0; std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq") >> kilohertz)
    return kilohertz / 1000;
  std::ifstream cpuinfo("/proc/cpuinfo");
  unsigned megahertz = 0;
  for (std::string line; !megahertz && std::getline(cpuinfo, line);)
    if (const size_t digits = line.find_first_of("123456789"); line.starts_with("cpu MHz") && digits < line.size())
      std::from_chars(line.data() + digits, line.data() + line.size(), megahertz);
  return megahertz;
}

cl_device_type reported_type() {
  const std::string_view wanted = settings::device_type.text();
  if (wanted == "gpu") return CL_DEVICE_TYPE_GPU;
  if (wanted == "accelerator") return CL_DEVICE_TYPE_ACCELERATOR;
  if (!wanted.empty() && wanted != "cpu")
    warn("ignoring {}={}, which is not one of {}", settings::device_type.name, wanted, settings::device_type.values);
  return CL_DEVICE_TYPE_CPU;
}

void describe_execution(DeviceInfo &info) {
  info.compute_units = core_count();
  info.clock_mhz = clock_mhz();
  info.partitionable = info.compute_units > 1;
  info.execution = CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL;
  info.max_group_size = max_group_size;
  info.max_group_extent = {max_group_size, max_group_size, max_group_size};
  info.vector_bytes = vector_bytes();
  info.preferred_group_multiple = info.vector_bytes / 2; // Two vectors of floats.
  info.sub_group_size = sub_group_size();
  info.sub_group_sizes = cpu_sub_group_sizes(info.sub_group_size);
}

void describe_memory(DeviceInfo &info) {
  info.global_bytes = memory_bytes();
  info.max_allocation = info.global_bytes / 2 / mebibyte * mebibyte;
  info.cache_bytes = std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  info.cache_line_bytes = 64;
  info.local_type = CL_GLOBAL;
  info.local_bytes = mebibyte / 2;
  info.printf_bytes = 16 * mebibyte;
  info.shares_host_memory = true;
  info.svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM |
             CL_DEVICE_SVM_ATOMICS;
  info.unified = {any_unified_access, any_unified_access, any_unified_access, any_unified_access};
  add_common_limits(info);
}

} // namespace

DeviceInfo describe_host() {
  DeviceInfo info;
  info.type = reported_type();
  identify_processor(info);
  add_capabilities(info);
  info.extensions.push_back(cpu_capability);
  describe_execution(info);
  describe_memory(info);
  return info;
}

} // namespace runnel::cpu
