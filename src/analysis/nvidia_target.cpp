#include "analysis/assembler_log.h"
#include "analysis/gpu_target.h"
#include "analysis/other_program.h"
#include "protocol/capabilities.h"
#include "support/error.h"
#include "support/files.h"
#include "targets/nvptx/ptx_target.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace runnel::analysis {
namespace {

/// What one multiprocessor holds at a time.
struct Capacity {
  unsigned architecture, warps, groups, local_kibibytes;
};
constexpr Capacity capacities[] = {{70, 64, 32, 96},   {72, 64, 32, 96},   {75, 32, 16, 64},   {80, 64, 32, 164},
                                   {86, 48, 16, 100},  {87, 48, 16, 164},  {89, 48, 24, 100},  {90, 64, 32, 228},
                                   {100, 64, 32, 228}, {103, 64, 32, 228}, {110, 48, 24, 228}, {120, 48, 24, 100},
                                   {121, 48, 24, 100}};

std::optional<Resources::Occupancy> occupancy(unsigned architecture, uint64_t registers, uint64_t local_bytes,
                                              uint64_t group_size) {
  const Capacity *most = std::ranges::find(capacities, architecture, &Capacity::architecture);
  if (most == std::end(capacities)) return std::nullopt;
  // Each quarter of a multiprocessor has 16,384 registers, which a warp takes 256 at a time.
  const uint64_t by_registers = 4 * (16384 / alignTo(std::max<uint64_t>(registers, 1) * cuda::warp_size, 256));
  const uint64_t warps = divideCeil(group_size, cuda::warp_size), reserved = architecture >= 80 ? 1024 : 0;
  const uint64_t by_memory = most->local_kibibytes * 1024 / alignTo(std::max<uint64_t>(local_bytes + reserved, 1), 128);
  const uint64_t groups =
      std::min({std::min<uint64_t>(by_registers, most->warps) / warps, uint64_t{most->groups}, by_memory});
  return {{static_cast<unsigned>(groups * warps), most->warps, "warps for a multiprocessor",
           fmt::format("in groups of {}", group_size)}};
}

class NvidiaTarget final : public GpuTarget {
public:
  explicit NvidiaTarget(std::string_view name) : GpuTarget(name, cuda::make_target(name)) {}

  std::string_view family() const override { return "nvidia"; }
  compiler::Dialect dialect() const override {
    compiler::Dialect dialect = common_dialect({cuda::warp_size});
    dialect.extensions.emplace_back(nvidia_capability.name);
    dialect.inline_assembly = true;
    return dialect;
  }

  void measure(const std::string &assembly, const Shape &shape, KernelReport &report) override {
    Resources &resources = report.resources.emplace();
    const Ended log = assemble(assembly);
    const auto registers = log.succeeded ? number_after(log.output, "Used") : std::nullopt;
    if (!registers) {
      resources.absence = StringRef(log.output).split('\n').first;
      return;
    }
    resources.registers = {{"vector", "for a work-item", *registers}};
    // The log has a line for each function.
    resources.spills = {{"store_bytes", "bytes stored", sum_before(log.output, " bytes spill stores")},
                        {"load_bytes", "bytes loaded", sum_before(log.output, " bytes spill loads")},
                        {"stack_bytes", "bytes of stack", sum_before(log.output, " bytes stack frame")}};
    const uint64_t group = facts_for(report.info, shape).largest_group;
    resources.occupancy =
        occupancy(*number_after(name(), "sm_"), *registers,
                  report.info.local_bytes + report.stack_bytes * alignTo(group, cuda::warp_size), group);
  }

private:
  /// The device chooses its own groups for a kernel that cannot tell.
  gpu::Facts facts_for(const compiler::KernelInfo &kernel, const Shape &shape) const override {
    gpu::Facts facts = GpuTarget::facts_for(kernel, kernel.observes_groups ? shape : Shape{shape.dimensions});
    facts.free_groups = facts.may_interleave = !kernel.observes_groups;
    const Capacity *most = std::ranges::find(capacities, *number_after(name(), "sm_"), &Capacity::architecture);
    constexpr unsigned reserved_kibibytes = 4;
    if (most != std::end(capacities)) facts.local_room = uint64_t{most->local_kibibytes - reserved_kibibytes} * 1024;
    return facts;
  }

  /// On failure, the output's first line says why.
  Ended assemble(const std::string &ptx) const {
    const auto ptxas = find_program({"ptxas", "/usr/local/cuda/bin/ptxas"});
    if (!ptxas) {
      const std::optional<std::string> log = assembler_log(ptx, *number_after(name(), "sm_"));
      return {log.has_value(), log.value_or("ptxas is not on the PATH")};
    }
    const ScratchFolder folder;
    const std::string input = folder.path() / "kernel.ptx", output = folder.path() / "kernel.cubin";
    replace_file(input, ptx);
    Ended ended = run_program({*ptxas, "--verbose", "--gpu-name", name(), "--output-file", output, input});
    if (!ended.succeeded) ended.output.insert(0, "ptxas failed: ");
    return ended;
  }
};

} // namespace

std::unique_ptr<Target> nvidia_target(std::string_view name) {
  return name.starts_with("sm_") ? std::make_unique<NvidiaTarget>(name) : nullptr;
}

std::vector<std::string> nvidia_names() {
  std::vector<std::string> names;
  const std::unique_ptr<gpu::Target> any = cuda::make_target("sm_90");
  for (const SubtargetSubTypeKV &known : any->machine().getMCSubtargetInfo()->getAllProcessorDescriptions())
    if (std::stoi(known.Key + 3) >= cuda::oldest_compute_capability) names.emplace_back(known.Key);
  std::ranges::sort(names, {}, [](const std::string &name) { return std::pair(std::stoi(name.substr(3)), name); });
  return names;
}

} // namespace runnel::analysis
