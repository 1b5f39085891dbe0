#include "analysis/gpu_target.h"
#include "support/error.h"
#include "targets/amdgpu/amd_lowering.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/TargetParser.h>

using namespace llvm;

namespace runnel::analysis {
namespace {

/// That one SIMD unit holds at a time.
unsigned most_waves(std::string_view processor) {
  const AMDGPU::IsaVersion version = AMDGPU::getIsaVersion(processor);
  if (version.Major >= 10) return version.Major == 10 && version.Minor < 3 ? 20 : 16;
  return version.Major == 9 && (version.Minor >= 4 || version.Stepping == 10) ? 8 : 10;
}

/// The lowering needs flat addresses.
bool is_too_old(llvm::StringRef processor) { return AMDGPU::getIsaVersion(processor).Major == 6; }

class AmdTarget final : public GpuTarget {
public:
  explicit AmdTarget(std::string_view name) : GpuTarget(name, make_amd_lowering(name)) {}

  std::string_view family() const override { return "amd"; }
  compiler::Dialect dialect() const override { return cpu_target("host")->dialect(); }

  std::unique_ptr<Module> lower(const compiler::Unit &unit, const Module &written, const Shape &shape,
                                KernelReport &report) override {
    std::unique_ptr<Module> module = GpuTarget::lower(unit, written, shape, report);
    make_hsa_kernel(*module, name());
    return module;
  }

  /// The back end writes these into the assembly.
  void measure(const std::string &assembly, const Shape &shape, KernelReport &report) override {
    const auto figure = [&](std::string_view label) { return number_after(assembly, label).value_or(0); };
    Resources &resources = report.resources.emplace();
    resources.registers = {{"vector", "VGPRs", figure(".vgpr_count:")}, {"scalar", "SGPRs", figure(".sgpr_count:")}};
    // Its counts of spills are of the kernel alone.
    uint64_t vector_spills = figure(".vgpr_spill_count:"), scalar_spills = figure(".sgpr_spill_count:");
    for (const StringRef function : split(assembly, "; -- Begin function")) {
      if (!function.contains("; Function info:")) continue;
      vector_spills += sum_before(function, "-byte Folded Spill") / sizeof(uint32_t);
      scalar_spills += function.count("v_writelane_b32");
    }
    resources.spills = {{"vector", "VGPRs", vector_spills},
                        {"scalar", "SGPRs", scalar_spills},
                        {"stack_bytes", "bytes of scratch", figure(".private_segment_fixed_size:")}};
    if (report.info.local_bytes > amd_local_bytes(name()))
      resources.occupancy = {0, most_waves(name()), "waves for a SIMD unit",
                             "as its local memory is too large to launch"};
    else if (const auto waves = number_after(assembly, "; Occupancy:"))
      resources.occupancy = {static_cast<unsigned>(*waves), most_waves(name()), "waves for a SIMD unit",
                             fmt::format("of {} work-items each, in groups of up to {}", figure(".wavefront_size:"),
                                         facts_for(report.info, shape).largest_group)};
  }
};

} // namespace

std::unique_ptr<Target> amd_target(std::string_view name) {
  require(!is_too_old(name), CL_INVALID_VALUE, "{} is too old: AMD targets start at gfx700", name);
  const AMDGPU::GPUKind kind = AMDGPU::parseArchAMDGCN(name);
  return kind == AMDGPU::GK_NONE ? nullptr : std::make_unique<AmdTarget>(AMDGPU::getArchNameAMDGCN(kind));
}

std::vector<std::string> amd_names() {
  SmallVector<StringRef> names;
  AMDGPU::fillValidArchListAMDGCN(names);
  erase_if(names, is_too_old);
  return {names.begin(), names.end()};
}

} // namespace runnel::analysis
