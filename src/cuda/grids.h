#pragma once

#include "builtins/images/descriptor.h"
#include "cuda/variant.h"

namespace runnel::cuda {

/// A launch's parameters and grids. A launch that is too large for one grid, or has unequal groups, takes several.
class Grids {
public:
  /// Takes the launch's arguments.
  Grids(Launch &launch, const Variant::Code &code);
  Grids(const Grids &) = delete;

  /// As GpuKernel::lasting_name.
  const char *name() const;
  bool operator==(const Grids &other) const;
  /// The description, and what it points to, is valid only during the call.
  void for_each(const std::function<void(const GridLaunch &)> &action);
  void issue(StreamHandle stream);

  gpu::LaunchRecord record{};

private:
  /// Equal blocks along one dimension, which one grid can hold.
  struct Run {
    size_t first_group;
    size_t count;
    size_t block;
  };

  Run run_from(size_t dimension, size_t group) const;
  void list_parameters(const Launch &launch);

  std::shared_ptr<DeviceKernel> kernel_;
  const KernelSource &source_;
  const Variant::Code &code_;
  Size3 block_;
  Size3 threads_;
  Size3 whole_groups_;
  uint64_t local_bytes_ = 0;
  std::vector<std::byte> arguments_;
  std::vector<ImageDescriptor> images_;
  std::vector<void *> parameters_;
};

} // namespace runnel::cuda
