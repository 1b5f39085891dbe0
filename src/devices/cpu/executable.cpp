#include "devices/cpu/executable.h"

#include "devices/cpu/debug/debugger.h"
#include "devices/cpu/launch_shape.h"
#include "support/check_options.h"

#include <deque>

namespace runnel::cpu {
namespace {

class CpuExecutable final : public Executable {
public:
  CpuExecutable(std::shared_ptr<const compiler::Unit> unit, std::shared_ptr<const LoadedObject> variables,
                HostFunctions functions, unsigned threads)
      : unit_(std::move(unit)), variables_(std::move(variables)), threads_(threads) {
    for (const compiler::KernelInfo &info : unit_->kernels)
      kernels_.emplace_back(KernelSource{*unit_, info, {unit_, info.name}, variables_, functions}, threads);
  }

  DeviceKernel &kernel(size_t index) override { return kernels_[index]; }
  std::shared_ptr<Executable> load_derived(std::shared_ptr<const compiler::Unit> unit,
                                           HostFunctions functions) override {
    return std::make_shared<CpuExecutable>(std::move(unit), variables_, functions, threads_);
  }

private:
  std::shared_ptr<const compiler::Unit> unit_;
  std::shared_ptr<const LoadedObject> variables_;
  unsigned threads_;
  std::deque<CpuKernel> kernels_;
};

} // namespace

CpuKernel::CpuKernel(KernelSource source, unsigned threads) : source_(std::move(source)), threads_(threads) {
  if (wants_debuggable_code(source_.unit.options))
    debuggable_.emplace(source_, LaunchFacts{.debuggable = true, .for_debugger = true});
}

void CpuKernel::prepare_general() {
  constexpr unsigned most_instructions = 3000;
  // Code with barriers wants to know its groups, and may grow a lot as it is inlined.
  if (jit::when_to_specialise() == jit::Specialise::Hot && !info().uses_barriers &&
      count_instructions(source_.unit, info()) <= most_instructions)
    policy_.prepare({.local_size = {0, 1, 1}, .no_global_offset = true, .small = true});
}

size_t CpuKernel::max_group_size() const { return group_size_limit(info()); }

std::optional<size_t> CpuKernel::advised_group_multiple() const {
  // Programs give this size to reductions of a few elements each, where a larger group only makes more passes.
  return info().uses_barriers ? std::optional<size_t>(vector_bytes() / sizeof(float)) : std::nullopt;
}

size_t CpuKernel::advised_group_size() const {
  // Each barrier is a pass over the whole group, however few of its work-items have work. GPUs advise as many.
  constexpr size_t with_barriers = 256;
  return info().uses_barriers && !info().required_local_size[0] ? std::min(max_group_size(), with_barriers)
                                                                : max_group_size();
}

Size3 CpuKernel::choose_local_size(const NDRange &range) const {
  // The checker's reports name groups, and must be the same on any machine.
  return cpu::choose_local_size(info(), range, check::checks().follows_work_items() ? 2 : threads_);
}

std::shared_ptr<Executable> load_executable(std::shared_ptr<const compiler::Unit> unit, unsigned threads) {
  auto variables = load_variables(*unit);
  return std::make_shared<CpuExecutable>(std::move(unit), std::move(variables), nullptr, threads);
}

} // namespace runnel::cpu
