#include "reduce/launch_steps.h"

#include "capture/extract/shrink.h"

#include <bit>

namespace runnel::reduce {
namespace {

constexpr uint64_t large_buffer = 64 << 10;

/// Takes ever smaller pieces off a stretch of `count` things, for as long as `keeps(begin, end)` accepts what is left.
void trim(uint64_t count, uint64_t least, bool from_start_too, auto keeps) {
  uint64_t begin = 0, end = count;
  if (count <= least || keeps(0, least)) return;
  for (uint64_t piece = std::bit_floor(count - 1); piece > 0; piece /= 2) {
    if (end - begin >= least + piece && keeps(begin, end - piece)) end -= piece;
    if (from_start_too && end - begin >= least + piece && keeps(begin + piece, end)) begin += piece;
  }
}

/// The work-items that remain keep their global ids.
void trim_dimension(Reduction &reduction, const Snapshot &whole, size_t dimension, uint64_t least_work_items,
                    bool within_group) {
  const Range range = reduction.best().snapshot.launch.range;
  const uint64_t length = range.global[dimension];
  const uint64_t unit = within_group ? 1 : std::max<uint64_t>(range.local[dimension], 1);
  const uint64_t items_in_unit = std::max<uint64_t>(work_items(range) / std::max<uint64_t>(length, 1) * unit, 1);
  trim((length + unit - 1) / unit, (least_work_items + items_in_unit - 1) / items_in_unit, true,
       [&](uint64_t begin, uint64_t end) {
         Snapshot part = whole;
         Range &cut = part.launch.range = range;
         cut.offset[dimension] += begin * unit;
         cut.global[dimension] = std::min(end * unit, length) - begin * unit;
         if (within_group) cut.local[dimension] = cut.global[dimension];
         return reduction.attempt(std::move(part));
       });
}

void trim_groups(Reduction &reduction, const Snapshot &whole, uint64_t least_work_items) {
  for (size_t dimension = whole.launch.range.dimensions; dimension-- > 0;)
    trim_dimension(reduction, whole, dimension, least_work_items, false);
}

bool attempt_with(Reduction &reduction, auto change) {
  Snapshot snapshot = reduction.best().snapshot;
  change(snapshot);
  return reduction.attempt(std::move(snapshot));
}

void shorten_buffer(Reduction &reduction, size_t root, uint64_t granule) {
  const Snapshot &best = reduction.best().snapshot;
  const Id id = best.roots[root];
  if (best.memory(id)->kind == Memory::Kind::Image || std::ranges::count(best.memories, id, &Memory::parent)) return;
  uint64_t element = 1;
  for (const View &view : reduction.best().views)
    if (view.root == root) element = std::max(element, view.element_size);
  const uint64_t unit = (granule + element - 1) / element * element;
  trim((best.inputs[root].size() + unit - 1) / unit, 1, false, [&](uint64_t, uint64_t end) {
    return attempt_with(reduction, [&](Snapshot &snapshot) {
      snapshot.inputs[root].resize(end * unit);
      std::ranges::find(snapshot.memories, id, &Memory::id)->size = end * unit;
    });
  });
}

void clear_input(Reduction &reduction, size_t root) {
  constexpr uint64_t word = 4;
  const uint64_t size = reduction.best().snapshot.inputs[root].size();
  trim((size + word - 1) / word, 0, true, [&](uint64_t begin, uint64_t end) {
    std::string bytes = reduction.best().snapshot.inputs[root];
    std::fill_n(bytes.begin(), std::min(begin * word, size), '\0');
    std::fill(bytes.begin() + std::min(end * word, size), bytes.end(), '\0');
    return bytes == reduction.best().snapshot.inputs[root] ||
           attempt_with(reduction, [&](Snapshot &snapshot) { snapshot.inputs[root] = std::move(bytes); });
  });
}

} // namespace

void shrink_launch(Reduction &reduction, uint64_t least_work_items) {
  if (reduction.best().is_build()) return;
  const auto range = [&] { return reduction.best().snapshot.launch.range; };
  trim_groups(reduction, Snapshot(reduction.best().snapshot), least_work_items);
  // The macros make the source longer, so they are only for a launch that stays large without them.
  if (group_count(range()) > 2 && work_items(range()) > 2 * least_work_items &&
      looks_at_launch(reduction.best().snapshot.program) && reduction.best().snapshot.prelude.empty()) {
    Snapshot renumbered = reduction.best().snapshot;
    renumbered.prelude = prelude_for_part(range());
    trim_groups(reduction, renumbered, least_work_items);
  }
  if (least_work_items > 1) return;
  for (size_t dimension = range().dimensions; dimension-- > 0;) {
    if (range().local[dimension] == range().global[dimension])
      trim_dimension(reduction, Snapshot(reduction.best().snapshot), dimension, 1, true);
    if (range().offset[dimension])
      attempt_with(reduction, [&](Snapshot &snapshot) { snapshot.launch.range.offset[dimension] = 0; });
    if (dimension && dimension + 1 == range().dimensions && range().global[dimension] == 1 &&
        !range().offset[dimension])
      attempt_with(reduction, [](Snapshot &snapshot) { --snapshot.launch.range.dimensions; });
  }
}

void shrink_large_buffers(Reduction &reduction) {
  for (size_t root = 0; root < reduction.best().snapshot.roots.size(); ++root)
    shorten_buffer(reduction, root, std::max(large_buffer, reduction.best().snapshot.inputs[root].size() / 32));
}

void shrink_data(Reduction &reduction) {
  for (size_t root = 0; root < reduction.best().snapshot.roots.size(); ++root) {
    shorten_buffer(reduction, root, 1);
    clear_input(reduction, root);
  }
}

void drop_argument(Snapshot &snapshot, uint64_t index) {
  std::vector<Argument> &arguments = snapshot.launch.arguments;
  if (index >= arguments.size()) return;
  arguments.erase(arguments.begin() + index);
  std::set<Id> used;
  for (const Argument &argument : arguments)
    for (Id id = argument.object; id; id = snapshot.memory(id) ? snapshot.memory(id)->parent : 0) used.insert(id);
  std::erase_if(snapshot.memories, [&](const Memory &memory) { return !used.contains(memory.id); });
  std::erase_if(snapshot.samplers, [&](const Sampler &sampler) { return !used.contains(sampler.id); });
  for (size_t root = snapshot.roots.size(); root-- > 0;) {
    if (used.contains(snapshot.roots[root])) continue;
    snapshot.roots.erase(snapshot.roots.begin() + root);
    snapshot.inputs.erase(snapshot.inputs.begin() + root);
  }
}

} // namespace runnel::reduce
