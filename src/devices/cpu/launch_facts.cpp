#include "devices/cpu/launch_facts.h"

#include "runtime/overlap.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace runnel::cpu {
namespace {

using compiler::ArgumentKind;

bool is_free(const NDRange &range) { return range.local[0] == 0; }

/// The size of every group in one dimension, or 0.
uint64_t local_size(const NDRange &range, size_t d) {
  constexpr size_t narrow = 16;
  if (is_free(range)) return range.global[d] == 1 || (d == 0 && range.global[d] < narrow) ? range.global[d] : 0;
  return range.global[d] % range.local[d] == 0 ? range.local[d] : 0;
}

uint64_t local_multiple(const NDRange &range, const Grouping &grouping, size_t d) {
  const size_t bits = range.global[d] | range.local[d] | grouping.grain[d];
  return bits & -bits;
}

bool names_uniform_groups(const NDRange &range) {
  return !is_free(range) && local_size(range, 0) && local_size(range, 1) && local_size(range, 2);
}

/// A buffer that is small enough may be a table that fits in registers. A sub-buffer may be indexed into its parent.
std::optional<uint64_t> size_of_table(const compiler::ArgumentInfo &buffer, const Launch &launch) {
  constexpr uint64_t smallest = 16, largest = 1024;
  const auto bound = std::ranges::find(launch.memories, buffer.offset, &Launch::BoundMemory::slot);
  const uint64_t size = bound == launch.memories.end() || bound->memory->parent() ? 0 : bound->memory->size();
  return size >= smallest && size <= largest ? std::optional(size) : std::nullopt;
}

std::optional<uint64_t> constant(const compiler::ArgumentInfo &argument, const Launch &launch) {
  if (argument.kind == ArgumentKind::Buffer) return size_of_table(argument, launch);
  const bool is_number = argument.kind == ArgumentKind::Value && argument.size <= sizeof(uint64_t);
  if (!is_number && argument.kind != ArgumentKind::Sampler && argument.kind != ArgumentKind::Image &&
      argument.kind != ArgumentKind::Local)
    return std::nullopt;
  uint64_t bits = 0;
  std::memcpy(&bits, &launch.arguments[argument.offset], argument.size);
  if (argument.kind == ArgumentKind::Image && bits)
    std::memcpy(&bits, reinterpret_cast<const void *>(bits), sizeof bits);
  return bits;
}

bool is_small(const Launch &launch) {
  for (size_t d = 0; d < 3; ++d)
    if (launch.range.offset[d] + launch.range.global[d] > small_limit) return false;
  return launch.largest_object <= small_limit;
}

/// Such groups run as scalar code, whose own loops may then be vectorised.
bool has_lone_items(const NDRange &range, const Grouping &grouping) {
  return volume(grouping.local) == 1 || volume(range.global) == 1;
}

} // namespace

GroupedLaunch::GroupedLaunch(const compiler::KernelInfo &kernel, const Launch &launch, const Grouping &grouping)
    : kernel_(kernel), launch_(launch), grouping_(grouping), is_small_(is_small(launch)),
      kind_(hash_sizes(launch.range.dimensions * 4 + is_small_ * 2 + has_lone_items(launch.range, grouping),
                       grouping.merged)) {}

Grouping GroupedLaunch::grouping_for(const LaunchFacts &facts) const {
  return grouping_.merged[0] && !facts.merged_size[0] ? Grouping{grouping_.merged} : grouping_;
}

LaunchFacts GroupedLaunch::facts() const {
  const NDRange range = grouping_.applied_to(launch_.range);
  LaunchFacts facts{.uniform_groups = names_uniform_groups(range),
                    .no_global_offset = range.offset == Size3{},
                    .small = is_small_,
                    .distinct = std::vector<bool>(kernel_.arguments.size()),
                    .merged_size = grouping_.merged};
  for (size_t d = 0; d < 3; ++d) {
    facts.local_size[d] = local_size(range, d);
    facts.local_multiple[d] = local_multiple(range, grouping_, d);
    facts.global_size[d] = range.global[d];
  }
  for (const compiler::ArgumentInfo &argument : kernel_.arguments) {
    // Knowing a real number saves nothing, and they change often.
    const bool is_real = argument.type_name.starts_with("float") || argument.type_name.starts_with("double");
    facts.constants.push_back(is_real && argument.kind == ArgumentKind::Value ? std::nullopt
                                                                              : constant(argument, launch_));
  }
  for (const Launch::BoundMemory &bound : launch_.memories)
    facts.distinct[bound.argument] = is_distinct(bound, launch_);
  for (const Launch::BoundBlock &bound : launch_.blocks) facts.distinct[bound.argument] = is_distinct(bound, launch_);
  return facts;
}

void keep_common(LaunchFacts &facts, const LaunchFacts &other) {
  for (size_t d = 0; d < 3; ++d) {
    if (facts.local_size[d] != other.local_size[d]) facts.local_size[d] = 0;
    if (facts.global_size[d] != other.global_size[d]) facts.global_size[d] = 0;
    facts.local_multiple[d] = std::gcd(facts.local_multiple[d], other.local_multiple[d]);
  }
  facts.uniform_groups &= other.uniform_groups;
  facts.no_global_offset &= other.no_global_offset;
  facts.small &= other.small;
  facts.constants.resize(std::min(facts.constants.size(), other.constants.size()));
  facts.distinct.resize(facts.constants.size());
  for (size_t index = 0; index < facts.constants.size(); ++index) {
    if (facts.constants[index] != other.constants[index]) facts.constants[index].reset();
    facts.distinct[index] = facts.distinct[index] && other.distinct[index];
  }
}

LaunchFacts GroupedLaunch::general_facts(std::span<const LaunchFacts> earlier) const {
  const NDRange &range = launch_.range;
  LaunchFacts general = facts();
  // Groups that the program names, and that the kernel can see, seldom change.
  const bool keeps_groups =
      has_lone_items(range, grouping_) ||
      (kernel_.observes_groups && range.local[0] && !grouping_.merged[0] && general.uniform_groups) ||
      (!grouping_.local[0] && range.dimensions > 1);
  for (size_t d = 0; d < 3; ++d) {
    general.global_size[d] = d >= range.dimensions;
    if (!keeps_groups) general.local_size[d] = d >= range.dimensions;
  }
  general.uniform_groups &= keeps_groups;
  for (size_t index = 0; index < general.constants.size(); ++index)
    if (const ArgumentKind kind = kernel_.arguments[index].kind;
        kind != ArgumentKind::Image && kind != ArgumentKind::Sampler)
      general.constants[index].reset();

  // A kernel that has already surprised us may do so often, so it is then promised less each time.
  constexpr size_t most_exact = 2, most_by_format = 12;
  if (earlier.size() >= most_exact) {
    const auto formats = general.constants;
    keep_common(general, earlier.back());
    general.small = is_small_;
    if (std::exchange(general.merged_size, {})[0])
      for (size_t d = 0; d < 3; ++d) general.local_size[d] = d >= range.dimensions;
    general.uniform_groups &= !grouping_.merged[0];
    if (earlier.size() < most_by_format) general.constants = formats;
  }
  general.local_multiple = {1, 1, 1};
  return general;
}

bool GroupedLaunch::fits(const LaunchFacts &facts) const {
  const Grouping grouping = grouping_for(facts);
  const NDRange range = grouping.applied_to(launch_.range);
  for (size_t d = 0; d < 3; ++d)
    if ((facts.local_size[d] && facts.local_size[d] != local_size(range, d)) ||
        (facts.global_size[d] && facts.global_size[d] != range.global[d]) ||
        facts.local_multiple[d] > local_multiple(range, grouping, d))
      return false;
  // Code for merged groups works out what the kernel sees from the ids alone, so it can run them unmerged too.
  const bool sees_its_groups = facts.merged_size == grouping.merged ||
                               (facts.merged_size == range.local && !grouping.merged[0] && names_uniform_groups(range));
  if (!sees_its_groups || (facts.uniform_groups && !names_uniform_groups(range)) ||
      (facts.no_global_offset && range.offset != Size3{}) || (facts.small && !is_small_))
    return false;
  for (size_t index = 0; index < facts.constants.size(); ++index)
    if (facts.constants[index] && facts.constants[index] != constant(kernel_.arguments[index], launch_)) return false;
  if (std::ranges::count(facts.distinct, true) == 0) return true;
  // A null buffer is bound to nothing, and overlaps nothing.
  const auto holds = [&](const auto &bound) { return !facts.distinct[bound.argument] || is_distinct(bound, launch_); };
  return std::ranges::all_of(launch_.memories, holds) && std::ranges::all_of(launch_.blocks, holds);
}

} // namespace runnel::cpu
