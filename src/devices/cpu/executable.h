#pragma once

#include "devices/cpu/launch_facts.h"
#include "devices/cpu/overwriting.h"
#include "devices/cpu/variant.h"
#include "jit/policy.h"

namespace runnel::cpu {

using Policy = jit::Policy<Variant, GroupedLaunch>;

class CpuKernel final : public DeviceKernel {
public:
  CpuKernel(KernelSource source, unsigned threads);

  const compiler::KernelInfo &info() const { return source_.info; }
  Policy &policy() { return policy_; }
  Overwrites &overwrites() { return overwrites_; }
  bool has_been_launched() const { return has_been_launched_.load(std::memory_order_relaxed); }
  void note_launch() { has_been_launched_.store(true, std::memory_order_relaxed); }
  /// If the kernel is small, makes code ahead of any launch, which serves most in one dimension.
  void prepare_general();
  /// The only variant of a kernel that is being debugged, or null.
  Variant *debuggable() { return debuggable_ ? &*debuggable_ : nullptr; }
  const std::string &name() const override { return info().name; }
  bool is_debugged() const override { return debuggable_.has_value(); }
  size_t max_group_size() const override;
  size_t advised_group_size() const override;
  std::optional<size_t> advised_group_multiple() const override;
  Size3 choose_local_size(const NDRange &range) const override;

private:
  KernelSource source_;
  unsigned threads_;
  std::atomic<bool> has_been_launched_{false};
  Policy policy_{source_, threads_};
  Overwrites overwrites_;
  std::optional<Variant> debuggable_;
};

/// Sets up the program-scope variables. Each kernel's code is made at its first launch.
std::shared_ptr<Executable> load_executable(std::shared_ptr<const compiler::Unit> unit, unsigned threads);

} // namespace runnel::cpu
