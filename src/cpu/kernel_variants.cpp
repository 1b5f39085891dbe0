#include "cpu/kernel_variants.h"

#include <algorithm>

namespace runnel::cpu {
namespace {

LaunchFacts facts_of(const Launch &launch) {
  constexpr size_t small_limit = size_t{1} << 30;
  const NDRange &range = launch.range;
  LaunchFacts facts{.local_size = range.local, .uniform_groups = true, .no_global_offset = true};
  facts.small = launch.largest_object < small_limit;
  for (size_t d = 0; d < 3; ++d) {
    const bool divides = range.global[d] % range.local[d] == 0;
    facts.uniform_groups &= divides;
    if (!divides) facts.local_size[d] = 0; // A known size is every group's, the last one's too.
    facts.no_global_offset &= range.offset[d] == 0;
    facts.small &= range.offset[d] + range.global[d] <= small_limit;
  }
  return facts;
}

} // namespace

Variant &KernelVariants::choose(const Launch &launch) {
  LaunchFacts facts = facts_of(launch);
  const std::lock_guard lock(mutex_);
  // Most kernels only ever see one local size. One that sees a second may see many.
  if (!variants_.empty() && variants_.front().facts().local_size != facts.local_size) facts.local_size = {};
  const auto found = std::ranges::find(variants_, facts, &Variant::facts);
  return found != variants_.end() ? *found : variants_.emplace_back(source_, std::move(facts));
}

} // namespace runnel::cpu
