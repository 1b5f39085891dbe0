#include "devices/cuda/launch_facts.h"

#include "devices/cuda/launch_shape.h"
#include "protocol/image_descriptor.h"
#include "protocol/nvidia.h"
#include "runtime/overlap.h"
#include "support/settings.h"

#include <bit>
#include <cstring>

namespace runnel::gpu {

void keep_common(Facts &facts, const Facts &other) {
  if (facts.local_size != other.local_size) facts.local_size = {};
  if (facts.global_size != other.global_size) facts.global_size = {};
  if (facts.largest_group != other.largest_group)
    facts.largest_group = std::bit_ceil(std::max({facts.largest_group, other.largest_group, cuda::free_block_threads}));
  facts.simple_grid &= other.simple_grid;
  facts.may_interleave &= other.may_interleave && facts.simple_grid;
  facts.aligned &= other.aligned;
  facts.few_threads &= other.few_threads;
  facts.lone_threads &= other.lone_threads;
  facts.small &= other.small;
  for (size_t index = 0; index < facts.constants.size(); ++index) {
    if (facts.constants[index] != other.constants[index]) facts.constants[index].reset();
    facts.distinct[index] = facts.distinct[index] && other.distinct[index];
  }
}

} // namespace runnel::gpu

namespace runnel::cuda {
namespace {

using compiler::ArgumentKind;

uint64_t slot_of(const compiler::ArgumentInfo &argument, const Launch &launch) {
  uint64_t bits = 0;
  std::memcpy(&bits, &launch.arguments[argument.offset], argument.size);
  return bits;
}

void describe_arguments(gpu::Facts &facts, const compiler::KernelInfo &kernel, const Launch &launch) {
  facts.aligned = true;
  facts.constants.resize(kernel.arguments.size());
  facts.distinct.resize(kernel.arguments.size());
  for (size_t index = 0; const compiler::ArgumentInfo &argument : kernel.arguments) {
    // Knowing a real number saves little, and they change often.
    const bool is_integer = argument.kind == ArgumentKind::Value && argument.size <= sizeof(uint64_t) &&
                            !argument.type_name.starts_with("float") && !argument.type_name.starts_with("double");
    if (is_integer || argument.kind == ArgumentKind::Sampler) facts.constants[index] = slot_of(argument, launch);
    if (argument.kind == ArgumentKind::Buffer) facts.aligned &= slot_of(argument, launch) % 16 == 0;
    ++index;
  }
  for (const Launch::BoundMemory &bound : launch.memories) {
    if (kernel.arguments[bound.argument].kind == ArgumentKind::Image)
      facts.constants[bound.argument] = static_cast<const ImageDescriptor *>(bound.memory->argument_address())->format;
    else
      facts.distinct[bound.argument] = is_distinct(bound, launch);
  }
}

/// Whether groups of one work-item can share blocks, and are so many that they would else have to take turns.
bool has_lone_items(const compiler::KernelInfo &kernel, const NDRange &range, size_t multiprocessors) {
  // A block's copies of larger variables would not fit in local memory, and would thrash the caches.
  constexpr size_t most_privatised = 768;
  static const bool is_tested = settings::layout_seed.number().has_value();
  return kernel.observes_groups && volume(range.local) == 1 && !kernel.uses_sub_groups &&
         kernel.local_bytes <= most_privatised &&
         (is_tested || volume(range.global) > resident_blocks * multiprocessors) && fits_one_grid(range, range.local) &&
         !kernel.has_local_arguments();
}

gpu::Facts facts_of(const compiler::KernelInfo &kernel, const Launch &launch, size_t multiprocessors) {
  // Interleaving must leave several blocks for each multiprocessor.
  constexpr size_t enough_items_each = 4096, enough_rows = 64;
  const NDRange &range = launch.range;
  gpu::Facts facts{.dimensions = range.dimensions, .lone_items = has_lone_items(kernel, range, multiprocessors)};
  facts.free_groups = !kernel.observes_groups || facts.lone_items;
  if (facts.free_groups) {
    facts.largest_group = free_block_threads;
    facts.simple_grid = fits_one_grid(range, choose_free_block(range, free_block_threads, multiprocessors));
    facts.may_interleave = facts.simple_grid && volume(range.global) >= enough_items_each * multiprocessors &&
                           range.global[range.dimensions - 1] >= enough_rows;
  } else {
    facts.largest_group = volume(range.local);
    facts.simple_grid = fits_one_grid(range, range.local);
    for (size_t d = 0; d < 3; ++d) facts.simple_grid &= range.global[d] % range.local[d] == 0;
    if (facts.simple_grid) facts.local_size = range.local;
  }
  if (facts.simple_grid) facts.global_size = range.global;
  constexpr size_t warp_schedulers = 4;
  facts.few_threads = volume(range.global) <= warp_schedulers * warp_size * multiprocessors;
  facts.lone_threads = facts.free_groups ? volume(range.global) < 2 * multiprocessors : facts.largest_group == 1;
  facts.lone_threads &= facts.few_threads;
  facts.small = launch.largest_object < size_t{1} << 31;
  describe_arguments(facts, kernel, launch);
  return facts;
}

} // namespace

DescribedLaunch::DescribedLaunch(const compiler::KernelInfo &kernel, const Launch &launch, size_t multiprocessors,
                                 uint64_t local_room, bool guarded)
    : kernel_(kernel), launch_(launch), actual_(facts_of(kernel, launch, multiprocessors)) {
  actual_.guarded = guarded;
  actual_.local_room = local_room;
}

bool DescribedLaunch::fits(const gpu::Facts &assumed) const {
  for (size_t index = 0; index < assumed.constants.size(); ++index)
    if ((assumed.constants[index] && assumed.constants[index] != actual_.constants[index]) ||
        (assumed.distinct[index] && !actual_.distinct[index]))
      return false;
  return (!assumed.local_size[0] || assumed.local_size == actual_.local_size) &&
         (!assumed.global_size[0] || assumed.global_size == actual_.global_size) &&
         assumed.largest_group >= actual_.largest_group && assumed.dimensions == actual_.dimensions &&
         (!assumed.may_interleave || actual_.may_interleave) && assumed.guarded == actual_.guarded &&
         assumed.lone_items == actual_.lone_items && (!assumed.simple_grid || actual_.simple_grid) &&
         (!assumed.aligned || actual_.aligned) && (!assumed.few_threads || actual_.few_threads) &&
         (!assumed.lone_threads || actual_.lone_threads) && (!assumed.small || actual_.small);
}

gpu::Facts DescribedLaunch::general_facts(std::span<const gpu::Facts> earlier) const {
  gpu::Facts general = actual_;
  // These depend on the global size. But a program that chooses groups of one has a few threads in mind, or never has.
  general.global_size = {};
  general.may_interleave = false;
  general.few_threads &= general.lone_items;
  general.lone_threads = false;
  // A kernel that has already surprised us may do so often, so it is then promised less each time.
  constexpr size_t most_exact = 2, most_by_format = 12;
  if (earlier.size() >= most_exact)
    for (const gpu::Facts &other : earlier) keep_common(general, other);
  for (size_t index = 0; index < general.constants.size(); ++index) {
    const bool is_value = kernel_.arguments[index].kind == ArgumentKind::Value;
    general.constants[index] = is_value || earlier.size() >= most_by_format ? std::nullopt : actual_.constants[index];
  }
  return general;
}

} // namespace runnel::cuda
