#include "devices/cpu/launch_shape.h"

#include "devices/cpu/description.h"
#include "support/round_up.h"

#include <algorithm>
#include <bit>

namespace runnel::cpu {
namespace {

constexpr size_t widest_vector = 16, fewest_groups_per_thread = 4;

/// The largest divisor that is a multiple of `step` and at most `limit`, or 0.
size_t largest_divisor(size_t number, size_t limit, size_t step) {
  if (number % step != 0) return 0;
  size_t divisor = std::min(number, limit) / step * step;
  while (divisor && number % divisor != 0) divisor -= step;
  return divisor;
}

size_t choose_extent(size_t global, size_t limit) {
  if (global <= limit) return global;
  const size_t whole_vectors = largest_divisor(global, limit, widest_vector);
  return whole_vectors ? whole_vectors : largest_divisor(global, limit, 1);
}

bool shares_within_groups(const compiler::KernelInfo &kernel) { return kernel.uses_barriers || kernel.local_bytes; }

/// Whether the groups are too narrow to fill the lanes, and mean no more to the kernel than their ids.
bool may_merge(const compiler::KernelInfo &kernel, const Size3 &global, const Size3 &local) {
  if (kernel.uses_sub_groups || kernel.has_local_arguments()) return false;
  // A lone work-item's local variables become private ones, which it fills with zeros.
  constexpr uint64_t most_privatised = 1024;
  if (shares_within_groups(kernel) && (volume(local) > 1 || kernel.local_bytes > most_privatised)) return false;
  return local[0] < vector_bytes() / 4 && local[0] < global[0] && global[0] % local[0] == 0 &&
         global[1] % local[1] == 0 && global[2] % local[2] == 0;
}

/// Free groups, with a grain that is fine enough to give each thread several.
Grouping free_grouping(const Size3 &global, const Size3 &merged, unsigned threads) {
  Grouping grouping{{}, merged};
  Size3 &grain = grouping.grain;
  for (size_t d = 0; d < 3; ++d) grain[d] = std::min(grain[d], global[d] & -global[d]);
  for (size_t d = 3; d-- > 0;)
    while (grain[d] > (d == 0 ? widest_vector : 1) &&
           volume(global) < volume(grain) * threads * fewest_groups_per_thread)
      grain[d] /= 2;
  return grouping;
}

} // namespace

size_t group_size_limit(const compiler::KernelInfo &kernel) {
  // Across a barrier, every work-item of the group has its private memory at once.
  constexpr size_t private_budget = size_t{2} << 30;
  const size_t affordable = kernel.uses_barriers ? private_budget / (kernel.private_bytes + 1) : max_group_size;
  const size_t required = volume(kernel.required_local_size);
  return std::min(required ? required : std::bit_floor(std::max<size_t>(affordable, 1)), max_group_size);
}

Size3 choose_local_size(const compiler::KernelInfo &kernel, const NDRange &range, unsigned threads) {
  constexpr size_t largest_useful = 1024;
  const size_t balanced = volume(range.global) / (threads * fewest_groups_per_thread);
  size_t budget =
      std::min(std::bit_floor(std::clamp(balanced, widest_vector, largest_useful)), group_size_limit(kernel));
  Size3 local;
  for (size_t d = 0; d < 3; ++d) {
    local[d] = choose_extent(range.global[d], budget);
    budget /= local[d];
  }
  return local;
}

Grouping choose_grouping(const compiler::KernelInfo &kernel, const NDRange &range, unsigned threads) {
  const Size3 named =
      range.local[0] || !kernel.observes_groups ? range.local : choose_local_size(kernel, range, threads);
  if (!named[0]) return free_grouping(range.global, {}, threads);
  if (kernel.observes_groups && !may_merge(kernel, range.global, named)) return {named};
  const Size3 merged = kernel.observes_groups ? named : Size3{};
  const bool leaves_threads_idle =
      range.dimensions == 1 && named[0] > 1 && range.global[0] < named[0] * threads && !kernel.uses_printf;
  if (volume(range.global) >= threads * widest_vector * 8 || leaves_threads_idle)
    return free_grouping(range.global, merged, threads);
  if (volume(named) > 1 || shares_within_groups(kernel)) return {named};
  // A few groups of one work-item each tend to be long. Four at a time hide each other's latency, and
  // more would read more streams than the cache has ways.
  constexpr size_t lanes = 4;
  return range.global[0] >= lanes * threads && range.global[0] % lanes == 0 ? Grouping{{lanes, 1, 1}, merged}
                                                                            : Grouping{named};
}

Size3 bundle_groups(const NDRange &range, Size3 local, const Bundle &bundle, unsigned threads) {
  if (bundle.most > 1)
    local[bundle.dimension] =
        std::clamp<size_t>(volume(range.global) / volume(local) / threads, bundle.least, bundle.most);
  return local;
}

Size3 choose_free_groups(const NDRange &range, const Grouping &grouping, const LaunchFacts &facts,
                         const CodeNeeds &needs, uint64_t picoseconds_per_item, unsigned threads) {
  constexpr size_t long_running = 4000, short_launch = 3'000'000;
  // The more threads, the more of them wait for the last group.
  const size_t groups_per_thread = std::clamp(2 * threads, 8U, 32U);
  const size_t items = volume(range.global), largest_useful = needs.private_bytes_per_item ? 2048 : 32768;
  const bool is_short = picoseconds_per_item && items <= short_launch / picoseconds_per_item;
  size_t budget = std::min(is_short ? items : items / (threads * groups_per_thread), largest_useful);
  // All others stream rows, which the processor fetches ahead in.
  const bool prefers_blocks = needs.prefers_tall_groups && picoseconds_per_item > long_running && range.global[1] > 1;

  Size3 local;
  for (size_t d = 0; d < 3; ++d) {
    const size_t multiple = needs.row_length ? 1 : facts.hot ? facts.local_multiple[d] : grouping.grain[d];
    local[d] = facts.local_size[d] ? facts.local_size[d] : std::max(needs.vector_shape[d], multiple);
  }
  // Where a few work-items take long, threads come before lanes.
  if (needs.takes_any_width && threads > 1 && !is_short) {
    const size_t share =
        volume(needs.vector_shape) == 1 ? items / (threads * fewest_groups_per_thread) : (items - 1) / threads + 1;
    const size_t width = std::max<size_t>(share / (local[1] * local[2]), 1);
    local[0] = std::min(local[0], width > widest_vector ? round_up(width, widest_vector) : width);
  }
  budget /= volume(local);
  const size_t along = needs.column_dimension, across = along == 0 ? 1 : 0, last = 3 - along - across;
  for (const size_t d : prefers_blocks ? Size3{across, along, last} : Size3{along, across, last}) {
    if (facts.local_size[d] || budget <= 1) continue;
    // Equal pieces, so that the last group is no sliver.
    const size_t steps = (range.global[d] - 1) / local[d] + 1, pieces = (steps - 1) / budget + 1;
    const size_t factor = (steps - 1) / pieces + 1;
    local[d] *= factor;
    budget /= factor;
  }
  return local;
}

bool is_tiny(uint64_t groups, std::optional<uint64_t> nanoseconds, unsigned threads) {
  constexpr uint64_t worth_sharing = 10'000, worth_handing_over = 50'000;
  return nanoseconds && *nanoseconds < (groups > 1 && threads > 1 ? worth_sharing : worth_handing_over);
}

Split split_groups(uint64_t groups, std::optional<uint64_t> nanoseconds, unsigned threads) {
  if (!nanoseconds) return {groups, 1, threads};
  constexpr uint64_t worth_a_claim = 1500, worth_a_thread = 3000;
  const uint64_t claims = *nanoseconds / worth_a_claim + 1;
  return {groups, std::max<uint64_t>(groups / claims, 1),
          static_cast<unsigned>(std::clamp<uint64_t>(*nanoseconds / worth_a_thread, 1, threads))};
}

} // namespace runnel::cpu
