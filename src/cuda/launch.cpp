#include "cuda/launch.h"

#include "builtins/gpu/printf_buffer.h"
#include "builtins/images/descriptor.h"
#include "cuda/executable.h"
#include "cuda/kernel_output.h"
#include "cuda/launch_shape.h"
#include "cuda/ptx_target.h"

namespace runnel::cuda {
namespace {

using compiler::ArgumentKind;

constexpr size_t divide_up(size_t value, size_t divisor) { return (value - 1) / divisor + 1; }

/// Equal blocks along one dimension, which one grid can hold.
struct Run {
  size_t first_group;
  size_t count;
  size_t block;
};

/// A launch's parameters and grids. A launch that is too large for one grid, or has unequal groups, takes several.
class Grids {
public:
  Grids(Launch &launch, const KernelSource &source, const Variant::Code &code) : source_(source), code_(code) {
    const NDRange &range = launch.range;
    const bool is_free = !source.info.observes_groups;
    block_ = is_free ? choose_free_block(range, code.best_threads, source.card.gpu.multiprocessors) : range.local;
    threads_ = range.global;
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
    record.variables = source.variables;
    record.constants = code.constants.address();
    list_parameters(launch);
  }
  Grids(const Grids &) = delete;

  void issue(StreamHandle stream) {
    for (Run z = run_from(2, 0); z.count; z = run_from(2, z.first_group + z.count))
      for (Run y = run_from(1, 0); y.count; y = run_from(1, y.first_group + y.count))
        for (Run x = run_from(0, 0); x.count; x = run_from(0, x.first_group + x.count)) {
          std::ranges::copy(Size3{x.first_group, y.first_group, z.first_group}, record.first_group);
          CUDA_CALL(source_.card.gpu, cuLaunchKernel, code_.function, x.count, y.count, z.count, x.block, y.block,
                    z.block, local_bytes_, stream, parameters_.data(), nullptr);
        }
  }

  gpu::LaunchRecord record{};

private:
  Run run_from(size_t d, size_t group) const {
    if (group < whole_groups_[d]) return {group, std::min(whole_groups_[d] - group, max_grid[d]), block_[d]};
    return {group, record.group_count[d] - group, threads_[d] % block_[d]};
  }

  void list_parameters(Launch &launch) {
    for (const Launch::BoundMemory &bound : launch.memories)
      if (source_.info.arguments[bound.argument].kind == ArgumentKind::Image) {
        images_.push_back(*static_cast<const ImageDescriptor *>(bound.memory->argument_address()));
        images_.back().texels = reinterpret_cast<uintptr_t>(bound.address);
      }
    parameters_.reserve(source_.info.arguments.size() + 2);
    parameters_.push_back(&record);
    if (!images_.empty()) parameters_.push_back(images_.data());
    local_bytes_ = code_.dynamic_local_bytes;
    for (const compiler::ArgumentInfo &argument : source_.info.arguments) {
      // An empty struct is passed as one byte.
      std::byte *slot = argument.size ? &launch.arguments[argument.offset] : reinterpret_cast<std::byte *>(&record);
      parameters_.push_back(slot);
      if (argument.kind == ArgumentKind::Local) place_local_argument(slot);
    }
  }

  void place_local_argument(std::byte *slot) {
    uint64_t size = 0;
    local_bytes_ += -local_bytes_ % gpu::local_alignment;
    std::memcpy(&size, slot, sizeof size);
    std::memcpy(slot, &local_bytes_, sizeof local_bytes_);
    local_bytes_ += size;
  }

  const KernelSource &source_;
  const Variant::Code &code_;
  Size3 block_;
  Size3 threads_;
  Size3 whole_groups_;
  uint64_t local_bytes_ = 0;
  std::vector<ImageDescriptor> images_;
  std::vector<void *> parameters_;
};

Stream::Progress run_variant(Event &event, Launch &launch, GpuKernel::Choice choice, Lane &lane) {
  const auto &kernel = static_cast<const GpuKernel &>(*launch.kernel);
  Card &card = lane.card;
  Grids grids(launch, kernel.source(), *choice.variant.code());
  Aftermath aftermath{.meter = choice.meter};
  std::shared_ptr<Allocation> output;
  if (kernel.source().info.uses_printf) {
    output = card.memory.allocate(printf_buffer_words * sizeof(uint64_t));
    grids.record.printf_buffer = reinterpret_cast<uintptr_t>(output->data());
    aftermath.step = [&card, output] { print_kernel_output(card.memory, output->data()); };
    aftermath.holds_up_queue = true; // Or each launch that waits would hold a buffer.
  }
  const auto issue = [&](StreamHandle stream) {
    if (output) CUDA_CALL(card.gpu, cuMemsetD8Async, output->data(), 0, sizeof(uint64_t), stream);
    grids.record.progress_word = reinterpret_cast<uintptr_t>(lane.announce(kernel.lasting_name()));
    grids.record.serial = reinterpret_cast<uintptr_t>(kernel.lasting_name());
    grids.issue(stream);
  };
  return lane.push(event, issue, std::move(aftermath));
}

} // namespace

Stream::Progress start_launch(Event &event, Launch &launch, Lane &lane) {
  auto &kernel = static_cast<GpuKernel &>(*launch.kernel);
  const compiler::KernelInfo &info = kernel.source().info;
  for (const Launch::BoundMemory &bound : launch.memories)
    std::memcpy(&launch.arguments[info.arguments[bound.argument].offset], static_cast<const void *>(&bound.address),
                sizeof bound.address);
  if (info.observes_groups && !launch.range.local[0]) launch.range.local = choose_local_size(launch.range);
  const GpuKernel::Choice choice =
      kernel.choose(facts_of(info, launch, lane.card.gpu.multiprocessors), volume(launch.range.global));
  if (choice.variant.code()) return run_variant(event, launch, choice, lane);
  return event.run_blocking([&event, &launch, choice, &lane] {
    choice.variant.prepare();
    return run_variant(event, launch, choice, lane);
  });
}

} // namespace runnel::cuda
