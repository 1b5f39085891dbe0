#pragma once

#include "protocol/gpu_code.h"
#include "runtime/signature.h"

namespace runnel::gpu {

/// Weakens `facts` until they hold for `other` too, which has as many dimensions.
void keep_common(Facts &facts, const Facts &other);

} // namespace runnel::gpu

namespace runnel::cuda {

/// All that holds for a launch, as jit/policy.h wants it.
class DescribedLaunch {
public:
  /// Its buffers have their device addresses, and its groups, if they matter, a size.
  DescribedLaunch(const compiler::KernelInfo &kernel, const Launch &launch, size_t multiprocessors, uint64_t local_room,
                  bool guarded);

  bool fits(const gpu::Facts &assumed) const;
  uint64_t kind() const {
    return actual_.dimensions * 8 + actual_.lone_items * 4 + actual_.may_interleave * 2 + actual_.guarded;
  }
  uint64_t signature() const { return signature_of(kernel_, launch_); }
  uint64_t items() const { return volume(launch_.range.global); }
  gpu::Facts facts() const { return actual_; }
  gpu::Facts general_facts(std::span<const gpu::Facts> earlier) const;

private:
  const compiler::KernelInfo &kernel_;
  const Launch &launch_;
  gpu::Facts actual_;
};

} // namespace runnel::cuda
