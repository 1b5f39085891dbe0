#include "devices/cuda/grids.h"

#include "devices/cuda/executable.h"
#include "devices/cuda/launch_shape.h"
#include "protocol/nvidia.h"
#include "support/round_up.h"

namespace runnel::cuda {
namespace {

using compiler::ArgumentKind;

constexpr size_t divide_up(size_t value, size_t divisor) { return (value - 1) / divisor + 1; }

template <class T> bool same_bytes(std::span<const T> a, std::span<const T> b) {
  return std::ranges::equal(std::as_bytes(a), std::as_bytes(b));
}

/// Turns a local argument's size into its offset, and returns where it ends.
uint64_t place_local_argument(std::byte *slot, uint64_t start) {
  uint64_t size = 0;
  start += -start % gpu::local_alignment;
  std::memcpy(&size, slot, sizeof size);
  std::memcpy(slot, &start, sizeof start);
  return start + size;
}

} // namespace

Grids::Grids(const Launch &launch, const Variant::Code &code, const std::optional<std::vector<gpu::Extent>> &extents)
    : kernel_(launch.kernel), source_(static_cast<GpuKernel &>(*kernel_).source()), code_(code),
      threads_(launch.range.global), arguments_(launch.arguments) {
  const NDRange &range = launch.range;
  const bool is_free = code.has_free_groups;
  block_ = is_free ? choose_free_block(range, code.best_threads, source_.card.gpu.multiprocessors) : range.local;
  if (is_free && code.block_threads) block_ = choose_large_block(range, code.block_threads).value_or(block_);
  if (is_free && code.thin_waves)
    block_ = choose_thin_block(range, code.thin_waves, source_.card.gpu.multiprocessors).value_or(block_);
  const size_t stride = range.dimensions == 1 && code.items_per_thread > 1 ? warp_size : 1;
  threads_[range.dimensions - 1] = divide_up(threads_[range.dimensions - 1], stride * code.items_per_thread) * stride;
  for (size_t d = 0; d < 3; ++d) {
    record.global_offset[d] = range.offset[d];
    record.global_size[d] = range.global[d];
    record.group_count[d] = divide_up(threads_[d], block_[d]);
    record.enqueued_size[d] = block_[d];
    whole_groups_[d] = is_free ? record.group_count[d] : threads_[d] / block_[d];
  }
  record.work_dim = range.dimensions;
  record.variables = source_.variables;
  record.constants = code.constants.address();
  if (extents) {
    record.fault_word = reinterpret_cast<uintptr_t>(&source_.card.gpu.fault_word());
    guarded_record_.resize(sizeof record);
    std::ranges::copy(std::as_bytes(std::span(*extents)), std::back_inserter(guarded_record_));
  }
  list_parameters(launch);
}

void Grids::list_parameters(const Launch &launch) {
  for (const Launch::BoundMemory &bound : launch.memories)
    if (source_.info.arguments[bound.argument].kind == ArgumentKind::Image) {
      images_.push_back(*static_cast<const ImageDescriptor *>(bound.memory->argument_address()));
      images_.back().texels = reinterpret_cast<uintptr_t>(bound.address);
    }
  parameters_.reserve(source_.info.arguments.size() + 2);
  parameters_.push_back(guarded_record_.empty() ? static_cast<void *>(&record) : guarded_record_.data());
  if (!images_.empty()) parameters_.push_back(images_.data());
  record.local_bytes = code_.dynamic_local_bytes;
  for (const compiler::ArgumentInfo &argument : source_.info.arguments) {
    // An empty struct is passed as one byte.
    std::byte *slot = argument.size ? &arguments_[argument.offset] : reinterpret_cast<std::byte *>(&record);
    parameters_.push_back(slot);
    if (argument.kind == ArgumentKind::Local) record.local_bytes = place_local_argument(slot, record.local_bytes);
  }
}

const char *Grids::name() const { return static_cast<GpuKernel &>(*kernel_).lasting_name(); }

bool Grids::operator==(const Grids &other) const {
  return &code_ == &other.code_ && arguments_ == other.arguments_ &&
         std::memcmp(&record, &other.record, sizeof record) == 0 &&
         same_bytes<ImageDescriptor>(images_, other.images_) && same_bytes(extents(), other.extents());
}

Grids::Run Grids::run_from(size_t d, size_t group) const {
  if (group < whole_groups_[d]) return {group, std::min(whole_groups_[d] - group, max_grid[d]), block_[d]};
  return {group, record.group_count[d] - group, threads_[d] % block_[d]};
}

void Grids::for_each(const std::function<void(const GridLaunch &)> &action) {
  const auto narrow = [](size_t value) { return static_cast<unsigned>(value); };
  for (Run z = run_from(2, 0); z.count; z = run_from(2, z.first_group + z.count))
    for (Run y = run_from(1, 0); y.count; y = run_from(1, y.first_group + y.count))
      for (Run x = run_from(0, 0); x.count; x = run_from(0, x.first_group + x.count)) {
        std::ranges::copy(Size3{x.first_group, y.first_group, z.first_group}, record.first_group);
        if (!guarded_record_.empty()) std::memcpy(guarded_record_.data(), &record, sizeof record);
        action({code_.function,
                {narrow(x.count), narrow(y.count), narrow(z.count)},
                {narrow(x.block), narrow(y.block), narrow(z.block)},
                narrow(record.local_bytes + code_.stack_bytes * round_up(volume(block_), warp_size)),
                parameters_.data()});
      }
  std::ranges::fill(record.first_group, 0);
}

void Grids::issue(StreamHandle stream) {
  for_each([&](const GridLaunch &launch) {
    const auto &[function, grid, block, local_bytes, parameters, extra] = launch;
    CUDA_CALL(source_.card.gpu, cuLaunchKernel, function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
              local_bytes, stream, parameters, extra);
  });
}

std::shared_ptr<OpaqueGraphExec> make_graph(Gpu &gpu, std::span<const std::shared_ptr<Grids>> launches) {
  GraphHandle graph = nullptr;
  CUDA_CALL(gpu, cuGraphCreate, &graph, 0);
  const std::unique_ptr<OpaqueGraph, Result (*)(GraphHandle)> owned(graph, driver.cuGraphDestroy);
  NodeHandle previous = nullptr;
  for (const std::shared_ptr<Grids> &grids : launches)
    grids->for_each([&](const GridLaunch &launch) {
      NodeHandle node = nullptr;
      CUDA_CALL(gpu, cuGraphAddKernelNode, &node, graph, previous ? &previous : nullptr, previous ? 1 : 0, &launch);
      previous = node;
    });
  GraphExecHandle ready = nullptr;
  CUDA_CALL(gpu, cuGraphInstantiateWithFlags, &ready, graph, 0);
  return {ready, [&gpu](GraphExecHandle done) { gpu.tidy_up([&] { driver.cuGraphExecDestroy(done); }); }};
}

} // namespace runnel::cuda
