#include "devices/cuda/launch.h"

#include "devices/cuda/executable.h"
#include "devices/cuda/grids.h"
#include "devices/cuda/kernel_output.h"
#include "devices/cuda/launch_shape.h"
#include "protocol/printf_buffer.h"
#include "support/settings.h"

namespace runnel::cuda {
namespace {

/// A fault would end the host's own use of CUDA too, whatever context that has.
bool needs_guards(Gpu &gpu) {
  static const bool always = settings::gpu_guards.text() == "always", never = settings::gpu_guards.text() == "never";
  return always || (!never && gpu.host_uses_cuda());
}

/// A sub-buffer may be indexed into its parent, and a pointer to shared virtual memory anywhere in its block.
std::vector<gpu::Extent> extents_of(const Launch &launch, const compiler::KernelInfo &info, const SvmHeap &svm) {
  std::vector<gpu::Extent> extents(info.arguments.size());
  for (size_t index = 0; index < extents.size(); ++index) {
    if (info.arguments[index].kind != compiler::ArgumentKind::Buffer) continue;
    const void *pointer = nullptr;
    std::memcpy(static_cast<void *>(&pointer), &launch.arguments[info.arguments[index].offset], sizeof pointer);
    if (const auto block = svm.find(pointer)) extents[index] = {block->begin, block->size};
  }
  for (const Launch::BoundMemory &bound : launch.memories) {
    const Memory &root = bound.memory->root();
    if (root.residence()) extents[bound.argument] = {bound.address - (bound.memory->data() - root.data()), root.size()};
  }
  return extents;
}

Stream::Progress run_variant(Event &event, const Launch &launch, const Policy::Choice &choice, Lane &lane) {
  const auto &kernel = static_cast<const GpuKernel &>(*launch.kernel);
  Card &card = lane.card;
  std::optional<std::vector<gpu::Extent>> extents;
  if (choice.variant.facts().guarded) extents = extents_of(launch, kernel.source().info, event.context().svm());
  const auto grids = std::make_shared<Grids>(launch, choice.variant.code(), extents);
  // The time of a smaller launch with no loops is mostly overhead, which no compile would repay.
  constexpr size_t worth_timing = 1 << 14;
  const bool is_metered = volume(launch.range.global) >= worth_timing || choice.variant.code().has_loops;
  if (!kernel.source().info.uses_printf)
    return lane.push_launch(event, launch, grids,
                            {.meter = is_metered ? choice.meter : nullptr, .sample = choice.sample});

  const std::shared_ptr<Allocation> output = card.memory.allocate(printf_buffer_words * sizeof(uint64_t));
  grids->record.printf_buffer = reinterpret_cast<uintptr_t>(output->data());
  const auto issue = [&](StreamHandle stream) {
    CUDA_CALL(card.gpu, cuMemsetD8Async, output->data(), 0, sizeof(uint64_t), stream);
    lane.announce(*grids);
    grids->issue(stream);
  };
  // It holds up the queue, or each launch that waits would hold a buffer.
  return lane.push(
      event, issue,
      {.step = [&card, output] { print_kernel_output(card.memory, output->data()); }, .holds_up_queue = true});
}

} // namespace

Stream::Progress start_launch(Event &event, const Launch &launch, Lane &lane) {
  auto &kernel = static_cast<GpuKernel &>(*launch.kernel);
  const compiler::KernelInfo &info = kernel.source().info;
  if (info.observes_groups && !launch.range.local[0]) {
    auto &grouped = std::get<Launch>(event.keep_for_run(launch));
    grouped.range.local = choose_local_size(launch.range);
    return start_launch(event, grouped, lane);
  }
  DescribedLaunch described(info, launch, lane.card.gpu.multiprocessors, lane.card.gpu.local_bytes,
                            needs_guards(lane.card.gpu));
  if (const std::optional<Policy::Choice> choice = kernel.policy().choose(described))
    return run_variant(event, launch, *choice, lane);
  return event.run_blocking([&event, &launch, &kernel, described = std::move(described), &lane] {
    return run_variant(event, launch, kernel.policy().obtain(described), lane);
  });
}

} // namespace runnel::cuda
