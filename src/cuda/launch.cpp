#include "cuda/launch.h"

#include "builtins/gpu/printf_buffer.h"
#include "cuda/executable.h"
#include "cuda/grids.h"
#include "cuda/kernel_output.h"
#include "cuda/launch_shape.h"

namespace runnel::cuda {
namespace {

Stream::Progress run_variant(Event &event, Launch &launch, GpuKernel::Choice choice, Lane &lane) {
  const auto &kernel = static_cast<const GpuKernel &>(*launch.kernel);
  Card &card = lane.card;
  const auto grids = std::make_shared<Grids>(launch, *choice.variant.code());
  if (!kernel.source().info.uses_printf) return lane.push_launch(event, grids, {.meter = choice.meter});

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
