#include "runtime/host_resources.h"

#include "support/log.h"
#include "support/settings.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <vector>

namespace runnel {
namespace {

constexpr unsigned max_cores = 1024;

/// The folders of this process's cgroup and of all above it: under version 2, and under version 1's controller.
std::vector<std::string> cgroup_folders(const std::string &controller) {
  std::vector<std::string> folders;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const std::string root = controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller;
    for (; path.size() > 1 && path.front() == '/'; path.erase(path.rfind('/'))) folders.push_back(root + path);
    folders.push_back(root);
  }
  return folders;
}

/// One word of a file as a positive number, or 0 for "max", -1 or a missing file.
uint64_t number_in(const std::string &path, int word_index = 0) {
  std::ifstream file(path);
  std::string word;
  for (int i = 0; i <= word_index; ++i) file >> word;
  uint64_t number = 0;
  if (file) std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

uint64_t cores_in_quota() {
  uint64_t cores = max_cores;
  const auto limit = [&](uint64_t quota, uint64_t period) {
    if (period) cores = std::min(cores, (quota + period - 1) / period);
  };
  for (const std::string &folder : cgroup_folders("cpu")) {
    if (const uint64_t quota = number_in(folder + "/cpu.max")) limit(quota, number_in(folder + "/cpu.max", 1));
    if (const uint64_t quota = number_in(folder + "/cpu.cfs_quota_us"))
      limit(quota, number_in(folder + "/cpu.cfs_period_us"));
  }
  return cores;
}

uint64_t cores_in_affinity_mask() {
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : sysconf(_SC_NPROCESSORS_ONLN);
}

unsigned count_cores() {
  if (const auto wanted = settings::threads.number()) {
    if (*wanted >= 1 && *wanted <= max_cores) return *wanted;
    warn("ignoring {}={}, which is not from 1 to {}", settings::threads.name, *wanted, max_cores);
  }
  return std::min(cores_in_affinity_mask(), cores_in_quota());
}

} // namespace

unsigned core_count() {
  static const unsigned count = count_cores();
  return count;
}

uint64_t memory_bytes() {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const std::string &folder : cgroup_folders("memory"))
    for (const char *file : {"/memory.max", "/memory.limit_in_bytes"})
      if (const uint64_t limit = number_in(folder + file)) bytes = std::min(bytes, limit);
  return bytes;
}

} // namespace runnel
