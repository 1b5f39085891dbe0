#include "analysis/cpu_remarks.h"
#include "analysis/target.h"
#include "protocol/capabilities.h"
#include "support/log.h"
#include "support/settings.h"
#include "targets/cpu/codegen.h"
#include "targets/cpu/instruction_set.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <numeric>

using namespace llvm;

namespace runnel::analysis {
namespace {

/// Of a kernel that has proved hot on large launches, since that is the code which takes the time.
cpu::LaunchFacts usual_facts(const compiler::KernelInfo &kernel, unsigned dimensions, std::array<uint64_t, 3> local) {
  if (!kernel.observes_groups) local = {}; // The device then runs groups of its own choice.
  cpu::LaunchFacts facts{.local_size = local,
                         .uniform_groups = kernel.observes_groups,
                         .no_global_offset = true,
                         .small = true,
                         .distinct = std::vector<bool>(kernel.arguments.size(), true),
                         .hot = true};
  for (unsigned d = 0; d < 3; ++d) {
    if (d >= dimensions && local[d] <= 1) facts.local_size[d] = facts.global_size[d] = 1;
    const uint64_t size = facts.local_size[d], useful = kernel.observes_groups && dimensions > 1 ? 16 : 64;
    facts.local_multiple[d] = size ? std::gcd(size, uint64_t{64}) : d == 0 ? useful : d == 1 ? 16 : 4;
  }
  return facts;
}

std::string assumptions(const cpu::LaunchFacts &facts, unsigned dimensions) {
  const auto first = [&](const auto &sizes) {
    return fmt::to_string(fmt::join(std::span(sizes).first(dimensions), "x"));
  };
  const std::string sizes = facts.local_size[0]    ? "groups of " + first(facts.local_size)
                            : facts.uniform_groups ? "groups of a multiple of " + first(facts.local_multiple)
                                                   : "a range that is a multiple of " + first(facts.local_multiple);
  return fmt::format("a hot kernel, {}, and buffers that do not overlap", sizes);
}

class CpuTarget final : public Target {
public:
  explicit CpuTarget(cpu::HostTarget cpu) : cpu_(std::move(cpu)), machine_(cpu_.create_machine(true)) {}

  std::string name() const override { return cpu_.tuned_for; }
  std::string_view family() const override { return cpu_.architecture == cpu::Architecture::X86 ? "x86" : "arm"; }
  compiler::Dialect dialect() const override {
    const cpu::TargetScope scope(cpu_);
    return cpu_dialect(cpu::sub_group_size());
  }
  TargetMachine &machine() override { return *machine_; }

  std::unique_ptr<Module> lower(const compiler::Unit &unit, const Module &written, const Shape &shape,
                                KernelReport &report) override {
    const cpu::LaunchFacts facts = usual_facts(report.info, shape.dimensions, shape.local_size);
    const cpu::TargetScope scope(cpu_);
    std::unique_ptr<Module> module = lower_with_remarks(unit, written, facts, report);
    report.vectorisation->assumptions = assumptions(facts, shape.dimensions);
    return module;
  }

private:
  cpu::HostTarget cpu_;
  std::unique_ptr<TargetMachine> machine_;
};

} // namespace

std::unique_ptr<Target> cpu_target(std::string_view name) {
  const bool is_host = name == "host" || name == "native";
  if (const std::string &named = cpu::this_processor().named;
      is_host && !named.empty() && !cpu::HostTarget::get().is_narrowed)
    warn("ignoring {}={}, which is not a CPU that this one covers", settings::cpu.name, named);
  const auto cpu = is_host ? cpu::HostTarget::get() : cpu::HostTarget::named(name);
  return cpu ? std::make_unique<CpuTarget>(*cpu) : nullptr;
}

std::vector<std::string> x86_names() { return cpu::x86().names(); }
std::vector<std::string> arm_names() { return cpu::aarch64().names(); }

} // namespace runnel::analysis
