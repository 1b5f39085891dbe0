#include "analysis/target.h"

#include "protocol/processor.h"
#include "support/error.h"

#include <fmt/format.h>

namespace runnel::analysis {

std::unique_ptr<Target> find_target(std::string_view name) {
  for (const auto make : {cpu_target, nvidia_target, amd_target})
    if (auto target = make(name)) return target;
  fail(CL_INVALID_VALUE,
       "unknown target '{}'. Some are host, x86-64-v4, neoverse-v2, sm_90 and gfx1100, and `runnel analyze "
       "--list-targets` has all",
       name);
}

std::string list_targets() {
  const auto host = [](cpu::Architecture family) { return family == cpu::own_architecture ? "host " : ""; };
  return fmt::format("x86: {}{}\n\narm: {}{}\n\nnvidia: {}\n\namd: {}\n", host(cpu::Architecture::X86),
                     fmt::join(x86_names(), " "), host(cpu::Architecture::AArch64), fmt::join(arm_names(), " "),
                     fmt::join(nvidia_names(), " "), fmt::join(amd_names(), " "));
}

} // namespace runnel::analysis
