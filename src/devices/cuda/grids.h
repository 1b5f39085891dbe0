#pragma once

#include "devices/cuda/variant.h"
#include "protocol/image_descriptor.h"

namespace runnel::cuda {

/// A launch's parameters and grids. A launch that is too large for one grid, or has unequal groups, takes several.
class Grids {
public:
  /// Guarded code needs the arguments' extents.
  Grids(const Launch &launch, const Variant::Code &code, const std::optional<std::vector<gpu::Extent>> &extents);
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
  std::span<const std::byte> extents() const {
    return std::span(guarded_record_).subspan(std::min(sizeof record, guarded_record_.size()));
  }
  void list_parameters(const Launch &launch);

  std::shared_ptr<DeviceKernel> kernel_;
  const KernelSource &source_;
  const Variant::Code &code_;
  Size3 block_;
  Size3 threads_;
  Size3 whole_groups_;
  std::vector<std::byte> guarded_record_; ///< Empty, or room for the record and then the extents.
  std::vector<std::byte> arguments_;
  std::vector<ImageDescriptor> images_;
  std::vector<void *> parameters_;
};

/// A CUDA graph that runs the launches in turn. CUDA lets it go while it runs. Needs a Gpu::Current.
std::shared_ptr<OpaqueGraphExec> make_graph(Gpu &gpu, std::span<const std::shared_ptr<Grids>> launches);

} // namespace runnel::cuda
