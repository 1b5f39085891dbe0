#include "devices/check/screen/screened_launch.h"

#include "runtime/event.h"
#include "runtime/image.h"
#include "support/invariant.h"

#include <algorithm>
#include <csetjmp>

namespace runnel::check {
namespace {

struct ThreadsRun {
  std::jmp_buf way_out;
  std::array<uint64_t, tally_count> tallies{};
};
thread_local ThreadsRun *threads_run = nullptr;

/// A function of its own, as the variables of the one that calls setjmp may be lost.
[[gnu::noinline]] bool runs_to_end(ThreadsRun &run, const std::function<void()> &groups) {
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): nothing unwinds through a kernel.
  if (setjmp(run.way_out)) return false;
  groups();
  return true;
}

} // namespace

ScreenedLaunch::ScreenedLaunch(Forms &forms, const compiler::KernelInfo &info, const void *program,
                               const Launch &launch)
    : forms_(forms), plan_(forms.plan()), info_(info), launch_(launch),
      objects_(*forms.map(), info, launch, program, false) {
  if (plan_.is_serial && !launch.range.local[0]) launch_.range.local = launch.kernel->choose_local_size(launch.range);
  if (plan_.owners_are_groups) record_.item_bits = std::bit_width(volume(launch_.range.local) - 1);
}

const char *ScreenedLaunch::obstacle(const ScreenOptions &options) const {
  if (launch_.uses_svm) return "it uses shared virtual memory";
  if (objects_.need_general_code()) return "the host has mapped some of its memory";
  if (plan_.has_async_copies && volume(launch_.range.local) > cell::copier) return "its groups are too large";
  for (const Launch::BoundMemory &bound : launch_.memories) {
    const LiveObject &object = objects_.fixed(bound.argument + 1);
    const ScreenedArgument &about = plan_.arguments[bound.argument];
    const auto qualifier = [&](uint32_t argument) { return info_.arguments[argument].access_qualifier; };
    for (const Launch::BoundMemory &other : launch_.memories) {
      if (&other == &bound || !object.overlaps(objects_.fixed(other.argument + 1))) continue;
      const bool shares_planes = options.home_of(other.argument) == options.home_of(bound.argument);
      if ((about.is_written && !shares_planes) || qualifier(bound.argument) != qualifier(other.argument) ||
          forms_.map()->finds_objects)
        return "its arguments overlap";
    }
    if (!object.rivals.empty()) return "its restrict arguments overlap";
    if (!about.is_image) continue;
    if (about.is_read && object.tracks_writes) return "it reads an image that is not all written";
    if ((about.is_read ? object.record.readable : object.record.writable) == 0) return "an image forbids the access";
    if (object.size > INT32_MAX) return "an image is too large";
  }
  return nullptr;
}

uint64_t ScreenedLaunch::owner_count() const {
  const NDRange &range = launch_.range;
  uint64_t owners = volume(range.global);
  if (plan_.owners_are_groups) {
    owners = uint64_t{1} << record_.item_bits;
    for (size_t d = 0; d < 3; ++d) owners *= (range.global[d] - 1) / range.local[d] + 1;
  }
  return owners;
}

std::array<uint64_t, plane_count> ScreenedLaunch::add_planes(size_t argument, const std::vector<bool> &switches,
                                                             Launch &pass) {
  const ScreenedArgument &about = plan_.arguments[argument];
  const LiveObject &object = objects_.fixed(argument + 1);
  std::array<uint64_t, plane_count> values{};
  if (object.is_local() && about.has_stamps)
    values[static_cast<size_t>(Plane::Stamps)] = object.size / about.granule * cell::bytes;
  const auto bound = std::ranges::find(launch_.memories, argument, &Launch::BoundMemory::argument);
  if (bound == launch_.memories.end() || !(about.is_read || about.is_written)) return values;

  const Ledger ledger = about.ledger_for(switches[Rewrites]);
  const size_t granule = about.is_image ? static_cast<Image &>(*bound->memory).layout().texel_bytes : about.granule;
  const size_t owner_bytes = granule > 1 || switches[ManyOwners] ? cell::bytes : cell::bytes / 2;
  const size_t ledger_cell = ledger == Ledger::Owners ? owner_bytes : ledger == Ledger::Once;
  const Planes &planes =
      planes_.emplace_back(object, Planes::Wanted{granule, about.is_written, ledger_cell,
                                                  about.has_stamps && ledger == Ledger::Owners && switches[HasPeers],
                                                  switches[FirstUnset + argument]});
  for (size_t index = 0; index < plane_count; ++index) {
    const Scratch &plane = planes[static_cast<Plane>(index)];
    values[index] = reinterpret_cast<uintptr_t>(plane.data());
    pass.largest_object = std::max(pass.largest_object, plane.size());
  }
  return values;
}

std::optional<Launch> ScreenedLaunch::begin_pass(bool rewrites, bool on_one_thread) try {
  bool has_many_owners = false;
  for (const ScreenedArgument &about : plan_.arguments) {
    if (about.ledger_for(rewrites) != Ledger::Owners) continue;
    if (owner_count() > uint64_t{1} << cell::owner_bits) return std::nullopt;
    has_many_owners |= about.granule == 1 && owner_count() > cell::few_owners;
  }
  std::vector<bool> switches{volume(launch_.range.local) != 1 || plan_.has_async_copies, rewrites, has_many_owners};
  for (size_t argument = 0; argument < plan_.arguments.size(); ++argument)
    switches.push_back(objects_.fixed(argument + 1).tracks_writes);
  const Forms::Form &form = forms_.form_for(launch_, objects_, std::move(switches));
  invariant(form.needs.switches[Rewrites] == rewrites, "a kernel that has rewritten keeps its owners");

  const cl_ulong start = host_time();
  Launch pass = launch_;
  std::vector<uint64_t> added;
  added.reserve(plan_.arguments.size() * plane_count + added_arguments);
  for (size_t argument = 0; argument < plan_.arguments.size(); ++argument)
    std::ranges::copy(add_planes(argument, form.needs.switches, pass), std::back_inserter(added));
  added.insert(added.end(),
               {reinterpret_cast<uintptr_t>(&record_), reinterpret_cast<uintptr_t>(objects_.records().data())});
  add_arguments(info_, pass, added);
  pass.kernel = {launch_.kernel, form.kernel.get()};
  pass.in_group_order = on_one_thread || plan_.is_serial;
  pass.supervisor = this;
  for (std::atomic<uint64_t> &tally : tallies_) tally.store(0, std::memory_order_relaxed);
  nanoseconds_in_planes_ += host_time() - start;
  return pass;
} catch (const std::bad_alloc &) {
  planes_.clear();
  return std::nullopt;
}

void ScreenedLaunch::run(const std::function<void()> &groups) {
  if (is_suspect_.load(std::memory_order_relaxed)) return;
  const cl_ulong start = host_time();
  ThreadsRun run;
  threads_run = &run;
  if (!runs_to_end(run, groups)) is_suspect_ = true;
  threads_run = nullptr;
  for (size_t index = 0; index < tally_count; ++index)
    if (run.tallies[index]) tallies_[index].fetch_add(run.tallies[index], std::memory_order_relaxed);
  nanoseconds_in_groups_.fetch_add(host_time() - start, std::memory_order_relaxed);
}

// NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): nothing unwinds through a kernel.
void ScreenedLaunch::suspect() { std::longjmp(threads_run->way_out, 1); }

uint64_t *ScreenedLaunch::tallies() { return threads_run->tallies.data(); }

ScreenedLaunch::Verdict ScreenedLaunch::end_pass(bool may_stand) {
  uint64_t sum = 0;
  for (const Planes &planes : planes_) sum += is_suspect_ ? 0 : planes.sum();
  const Verdict verdict = is_suspect_ ? Verdict::Suspect : sum == tallies_[0] ? Verdict::Clean : Verdict::Unbalanced;
  for (const Planes &planes : planes_) verdict == Verdict::Clean &&may_stand ? planes.commit() : planes.roll_back();
  planes_.clear();
  return verdict;
}

bool ScreenedLaunch::has_wasted_time() const {
  constexpr uint64_t exact_slowdown = 100, negligible = 200'000;
  return nanoseconds_in_planes_ > exact_slowdown * nanoseconds_in_groups_ + negligible;
}

} // namespace runnel::check
