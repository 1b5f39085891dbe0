#include "capture/extract/shrink.h"

#include "capture/format/geometry.h"
#include "capture/source/portable.h"

#include <chrono>

namespace runnel::capture {
namespace {

/// Input is dropped in pieces of this size, and only from memory that has more than a few.
constexpr uint64_t granule = 256, smallest_trimmed = 4 * granule;

uint64_t group_size(const Range &range, size_t dimension) { return std::max<uint64_t>(range.local[dimension], 1); }

uint64_t groups_in(const Range &range, size_t dimension) {
  if (dimension >= range.dimensions) return 1;
  return (range.global[dimension] + group_size(range, dimension) - 1) / group_size(range, dimension);
}

/// The least of `low` to `high` for which `holds` does, given that it does for `high`.
uint64_t least(uint64_t low, uint64_t high, auto holds) {
  if (low < high && holds(low)) return low;
  for (++low; low < high;) {
    const uint64_t middle = low + (high - low) / 2;
    if (holds(middle))
      high = middle;
    else
      low = middle + 1;
  }
  return high;
}

/// Whether a run from other inputs writes what the trial's run did.
bool writes_the_same(const Trial &trial, const Reply &reply) {
  for (size_t root = 0; reply.done() && root < reply.state.size(); ++root) {
    const std::string &before = trial.snapshot.inputs[root], &after = trial.finding.reference[root];
    if (before == after) continue;
    for (size_t at = 0; at < after.size(); ++at)
      if (before[at] != after[at] && reply.state[root][at] != after[at]) return false;
  }
  return reply.done();
}

} // namespace

std::string prelude_for_part(const Range &whole) {
  const auto pick = [&](auto value, uint64_t otherwise) {
    std::string text = "((size_t)(";
    for (size_t i = 0; i < whole.dimensions; ++i) text += fmt::format("(d) == {} ? {}UL : ", i, value(i));
    return text + fmt::format("{}))\n", otherwise);
  };
  std::string prelude = "/* Only some groups of the original launch run. These keep its numbers. */\n";
  prelude += "#define get_global_size(d) " + pick([&](size_t i) { return whole.global[i]; }, 1);
  prelude += "#define get_global_offset(d) " + pick([&](size_t i) { return whole.offset[i]; }, 0);
  if (!whole.local[0]) return prelude;
  prelude += "#define get_num_groups(d) " + pick([&](size_t i) { return groups_in(whole, i); }, 1);
  prelude += "#define original_local_size(d) " + pick([&](size_t i) { return whole.local[i]; }, 1);
  return prelude + "#define get_group_id(d) ((get_global_id(d) - get_global_offset(d)) / original_local_size(d))\n";
}

bool looks_at_launch(const Program &program) {
  for (const char *function : {"get_group_id", "get_num_groups", "get_global_size", "get_global_offset"})
    if (mentions(program, function)) return true;
  return false;
}

uint64_t group_count(const Range &range) {
  return volume({groups_in(range, 0), groups_in(range, 1), groups_in(range, 2)});
}

Reply Shrinker::run_on(Worker &worker, const Snapshot &snapshot) const {
  return worker.ask({.kind = Request::Kind::Run, .snapshot = snapshot}, workshop_.seconds);
}

Trial Shrinker::run(Snapshot snapshot) {
  const Consult consult = running_alone(workshop_, snapshot);
  Traits traits = Traits::of(snapshot);
  traits.collectives |= !snapshot.prelude.empty(); // The variant that reorders cannot see through the prelude.
  Finding finding =
      judge(workshop_, snapshot, {{choice_.label, choice_.is_runnel(), run_on(*device_, snapshot)}}, traits, consult);
  return {std::move(snapshot), std::move(finding)};
}

bool Shrinker::still_fails(const Snapshot &snapshot) {
  if (symptom_ == Standing::Crashed) return run_on(*device_, snapshot).outcome == Reply::Outcome::Crashed;
  const Trial trial = run(snapshot);
  return trial.has_reference() && trial.standing() == symptom_;
}

Snapshot Shrinker::fewest_groups(const Snapshot &whole) {
  const Range &range = whole.launch.range;
  Snapshot part = whole;
  Box box{{}, {groups_in(range, 0), groups_in(range, 1), groups_in(range, 2)}};
  const auto cut_to = [&](const Box &kept) -> const Snapshot & {
    for (size_t i = 0; i < range.dimensions; ++i) {
      const uint64_t begin = kept.begin[i] * group_size(range, i);
      part.launch.range.offset[i] = range.offset[i] + begin;
      part.launch.range.global[i] = std::min(kept.end[i] * group_size(range, i), range.global[i]) - begin;
    }
    return part;
  };
  for (size_t i = range.dimensions; i-- > 0;) {
    Box tried = box;
    const uint64_t end = least(1, box.end[i], [&](uint64_t count) {
      tried.end[i] = count;
      return still_fails(cut_to(tried));
    });
    tried.end[i] = box.end[i] = end;
    box.begin[i] = end - least(1, end, [&](uint64_t count) {
                     tried.begin[i] = end - count;
                     return still_fails(cut_to(tried));
                   });
  }
  return cut_to(box);
}

/// Zeros take no room in the program. This looks, with the reference alone, for the stretch of each root that matters.
Snapshot Shrinker::least_input(const Trial &trial) {
  Snapshot trimmed = trial.snapshot;
  for (size_t root = 0; root < trimmed.inputs.size(); ++root) {
    const std::string &all = trial.snapshot.inputs[root];
    if (all.size() <= smallest_trimmed || all.find_first_not_of('\0') == all.npos) continue;
    const auto keep = [&](uint64_t begin, uint64_t end) -> const Snapshot & {
      const std::string_view kept =
          std::string_view(all).substr(std::min(begin * granule, all.size()), (end - begin) * granule);
      trimmed.inputs[root].assign(all.size(), '\0').replace(std::min(begin * granule, all.size()), kept.size(), kept);
      return trimmed;
    };
    const auto suffices = [&](uint64_t begin, uint64_t end) {
      return writes_the_same(trial, run_on(workshop_.reference(), keep(begin, end)));
    };
    const uint64_t end =
        least(0, (all.size() + granule - 1) / granule, [&](uint64_t last) { return suffices(0, last); });
    keep(end - least(0, end, [&](uint64_t count) { return suffices(end - count, end); }), end);
  }
  return trimmed;
}

/// A part of a sound launch need not be sound.
bool Shrinker::accept(Trial &best, Snapshot smaller) {
  Trial trial = run(std::move(smaller));
  if (!trial.has_reference() || trial.standing() != symptom_) return false;
  if (!Checker(workshop_).run({.kind = Request::Kind::Run, .snapshot = trial.snapshot}, workshop_.seconds).quiet())
    return false;
  best = std::move(trial);
  return true;
}

Trial Shrinker::shrink(Trial whole) {
  symptom_ = whole.standing();
  // A part may never end, so it gets a time in proportion to the whole's.
  const auto started = std::chrono::steady_clock::now();
  Snapshot all = run(whole.snapshot).snapshot;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started;
  workshop_.seconds = std::min(workshop_.seconds, 30 + 10 * spent.count());

  Trial best = std::move(whole);
  const auto try_fewer_groups = [&] {
    Snapshot part = fewest_groups(all);
    if (group_count(part.launch.range) < group_count(best.snapshot.launch.range)) accept(best, std::move(part));
  };
  // The source stays as it is if it can, since any change to it may hide a compiler's fault.
  try_fewer_groups();
  if (group_count(best.snapshot.launch.range) > 1 && !all.program.units.empty() && looks_at_launch(all.program)) {
    all.prelude = prelude_for_part(all.launch.range);
    try_fewer_groups();
  }
  if (Snapshot trimmed = least_input(best); trimmed.inputs != best.snapshot.inputs) accept(best, std::move(trimmed));
  return best;
}

} // namespace runnel::capture
