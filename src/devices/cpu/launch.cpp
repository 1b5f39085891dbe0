#include "devices/cpu/launch.h"

#include "devices/cpu/executable.h"
#include "devices/cpu/forecast.h"
#include "devices/cpu/launch_shape.h"
#include "devices/cpu/prepared_launch.h"
#include "devices/cpu/spells.h"
#include "devices/cpu/worker_pool.h"
#include "runtime/host_resources.h"
#include "support/log.h"

namespace runnel::cpu {
namespace {

CpuKernel &kernel_of(const Launch &launch) { return static_cast<CpuKernel &>(*launch.kernel); }

/// Launches may race to add to a meter, as it is only a guide.
/// A trial also charges for the threads that `split` has no work for.
void report_time(const Policy::Choice &choice, uint64_t nanoseconds, const Split &split = {}) {
  constexpr auto relaxed = std::memory_order_relaxed;
  if (choice.meter) choice.meter->store(choice.meter->load(relaxed) + nanoseconds, relaxed);
  if (choice.sample)
    choice.sample->store(nanoseconds * split.threads / std::min<uint64_t>(split.units, split.threads) + 1, relaxed);
}

/// What the tasks that run one launch hand on to each other.
struct RunningLaunch {
  PreparedLaunch prepared;
  Policy::Choice choice;
  Split split;
  bool is_typical = true; ///< Whether its time says anything of the next launch's.
  std::atomic<uint64_t> nanoseconds{0};
  KeptSums sums;

  void conclude() const {
    report_time(choice, nanoseconds, split);
    prepared.conclude(is_typical ? std::optional(nanoseconds.load()) : std::nullopt);
  }
};

class SummingTask final : public Task {
public:
  SummingTask(Event &event, Cores cores, std::unique_ptr<RunningLaunch> launch)
      : Task(event, cores, {launch->prepared.slices_of_sums(), 1, cores.count}), launch_(std::move(launch)) {}

private:
  void work(Claims::Run run, Claims &claims) override {
    for (std::optional next = run; next; next = claims.next())
      launch_->nanoseconds += launch_->prepared.add_up(launch_->sums, *next);
  }
  void conclude() override { launch_->conclude(); }

  std::unique_ptr<RunningLaunch> launch_;
};

class GroupsTask final : public Task {
public:
  GroupsTask(Event &event, Cores cores, Split split, std::unique_ptr<RunningLaunch> launch)
      : Task(event, cores, split), launch_(std::move(launch)) {}

private:
  void work(Claims::Run run, Claims &claims) override {
    KeptSums *kept = split().threads > 1 && launch_->prepared.slices_of_sums() ? &launch_->sums : nullptr;
    launch_->nanoseconds +=
        launch_->prepared.run(run, [&] { return claims.next(); }, AtomicsTicket::Wish::Shared, kept);
  }
  void conclude() override {
    if (launch_->sums.copies.empty()) return launch_->conclude();
    hand_over(std::make_unique<SummingTask>(*event(), cores(), std::move(launch_)));
  }

  std::unique_ptr<RunningLaunch> launch_;
};

/// Runs a launch on one thread, whose atomics then need no lock and pull no line from core to core. If it falls behind
/// the pace that all threads have made before, they take over.
class SoloTask final : public Task {
public:
  SoloTask(Event &event, Cores cores, Split shared, uint64_t time_to_beat, std::unique_ptr<RunningLaunch> launch)
      : Task(event, cores, {}), shared_(shared), time_to_beat_(time_to_beat), launch_(std::move(launch)) {}

private:
  void work(Claims::Run, Claims &) override {
    // Other kernels with atomics wait for a step, and the first few meet cold caches.
    constexpr uint64_t longest_step = 1'000'000, fewest_steps = 16;
    const uint64_t units = shared_.units, allowance = time_to_beat_ / 8;
    const uint64_t step = std::max<uint64_t>(units / std::max(fewest_steps, time_to_beat_ / longest_step), 1);
    while (done_ < units && nanoseconds_ <= allowance + time_to_beat_ / 1024 * (done_ * 1024 / units)) {
      const uint64_t count = std::min(step, units - done_);
      nanoseconds_ += launch_->prepared.run({done_, count}, nullptr, AtomicsTicket::Wish::Alone);
      done_ += count;
    }
  }

  void conclude() override {
    const bool is_done = done_ == shared_.units;
    launch_->prepared.variant().solo().record(is_done && nanoseconds_ < time_to_beat_);
    launch_->nanoseconds = nanoseconds_ * cores().count;
    launch_->is_typical = false;
    if (is_done) return launch_->conclude();
    const Split rest{shared_.units - done_, shared_.grain, shared_.threads, done_};
    hand_over(std::make_unique<GroupsTask>(*event(), cores(), rest, std::move(launch_)));
  }

  Split shared_;
  uint64_t time_to_beat_;
  std::unique_ptr<RunningLaunch> launch_;
  uint64_t done_ = 0, nanoseconds_ = 0;
};

class RehearsingTask final : public Task {
public:
  RehearsingTask(Event &event, Cores cores, const Launch &launch, const PreparedLaunch &prepared,
                 Overwrites::Outputs outputs)
      : Task(event, cores, {}), launch_(launch), prepared_(prepared), outputs_(std::move(outputs)) {}

private:
  void work(Claims::Run, Claims &) override {
    kernel_of(launch_).overwrites().rehearse(launch_, prepared_, outputs_);
    prepared_.run({0, prepared_.units()}, nullptr);
  }

  const Launch &launch_;
  PreparedLaunch prepared_;
  Overwrites::Outputs outputs_;
};

/// Whether other code can run some of the groups that have been chosen, and numbered, for this launch's own.
bool may_share_groups(const Variant &other, const PreparedLaunch &launch) {
  const LaunchFacts &facts = other.facts();
  const CodeNeeds &needs = other.needs(), &own = launch.variant().needs();
  Size3 local = launch.local_size();
  const size_t bundled = own.bundle.most > 1 ? std::exchange(local[own.bundle.dimension], 1) : 1;
  if (bundled < needs.bundle.least || bundled > needs.bundle.most || needs.groups_at_a_time > 1 ||
      own.groups_at_a_time > 1)
    return false;
  if (facts.uniform_groups && !launch.has_uniform_groups()) return false;
  if (needs.row_length && local[0] % needs.row_length != 0) return false;
  for (size_t d = needs.takes_any_width ? 1 : 0; d < 3; ++d)
    if ((facts.local_size[d] && facts.local_size[d] != local[d]) || local[d] % facts.local_multiple[d] != 0)
      return false;
  return facts.merged_size == launch.variant().facts().merged_size;
}

/// The challenger's turn in the trial of a long launch. Once it has clearly lost, the holder does the rest.
class ChallengingTask final : public Task {
public:
  ChallengingTask(Event &event, Cores cores, const PreparedLaunch &holder, std::unique_ptr<RunningLaunch> launch)
      : Task(event, cores, launch->split), holder_(holder), launch_(std::move(launch)),
        time_limit_(holder.expected_nanoseconds().value_or(0) / std::min<uint64_t>(split().threads, split().units) / 4 *
                    5) {}

private:
  void work(Claims::Run run, Claims &claims) override {
    Spells spells(run, claims, split().grain);
    launch_->nanoseconds +=
        spells.run_while(launch_->prepared, [&](uint64_t time) { return time < time_limit_; }).nanoseconds;
    if (spells.is_over()) return;
    log("kernel {} ends a long turn on its older code", holder_.variant().source().info.name);
    launch_->nanoseconds += spells.finish_on(holder_);
  }
  void conclude() override { launch_->conclude(); }

  PreparedLaunch holder_;
  std::unique_ptr<RunningLaunch> launch_;
  uint64_t time_limit_; ///< For each thread.
};

/// Nothing unless this is a challenger's turn, and the launch is known to be long.
std::optional<PreparedLaunch> holder_to_fall_back_on(const Launch &launch, const Policy::Choice &choice,
                                                     const PreparedLaunch &challenger, unsigned threads) {
  constexpr uint64_t long_for_each_thread = 50'000'000;
  if (!choice.holder || challenger.slices_of_sums() || !may_share_groups(*choice.holder, challenger))
    return std::nullopt;
  const PreparedLaunch holder(launch, challenger.local_size(), *choice.holder, threads);
  return holder.expected_nanoseconds() >= long_for_each_thread * threads ? std::optional(holder) : std::nullopt;
}

/// For a launch on first code that may be long. It earns hot code as it goes, and its later groups run on that
/// unless it is much slower.
class UpgradingTask final : public Task {
public:
  UpgradingTask(Event &event, Cores cores, Split split, const PreparedLaunch &first, const GroupedLaunch &grouped,
                const Policy::Choice &choice)
      : Task(event, cores, split), first_(first), grouped_(grouped), choice_(choice) {}

private:
  static constexpr uint64_t nanoseconds_between_looks = 2'000'000;

  void work(Claims::Run run, Claims &claims) override {
    Spells spells(run, claims, split().grain);
    uint64_t reported = 0;
    const Spells::Pace pace = spells.run_while(first_, [&](uint64_t nanoseconds) {
      if (nanoseconds - reported >= nanoseconds_between_looks) {
        report(nanoseconds - std::exchange(reported, nanoseconds));
        look_for_better_code();
      }
      return !better_.load(std::memory_order_acquire);
    });
    report(pace.nanoseconds - reported);
    if (spells.is_over()) return;
    const cl_ulong start = host_time();
    spells.change_over(first_, pace, *better_.load(std::memory_order_acquire));
    nanoseconds_.fetch_add(host_time() - start, std::memory_order_relaxed);
  }

  void report(uint64_t nanoseconds) {
    report_time(choice_, nanoseconds);
    nanoseconds_.fetch_add(nanoseconds, std::memory_order_relaxed);
  }

  void look_for_better_code() {
    Variant *variant = kernel_of(grouped_.launch()).policy().upgrade(grouped_);
    if (!variant || !may_share_groups(*variant, first_) || is_upgrading_.exchange(true)) return;
    log("kernel {} goes on with hot code in the middle of a launch", variant->source().info.name);
    better_.store(&upgraded_.emplace(grouped_.launch(), first_.local_size(), *variant, cores().count),
                  std::memory_order_release);
  }

  /// With hot code in it, the time is still one that a challenger should be able to beat.
  void conclude() override { first_.conclude(nanoseconds_.load()); }

  PreparedLaunch first_;
  GroupedLaunch grouped_;
  Policy::Choice choice_;
  std::atomic<uint64_t> nanoseconds_{0};
  std::atomic<bool> is_upgrading_{false};
  std::optional<PreparedLaunch> upgraded_;
  std::atomic<const PreparedLaunch *> better_{nullptr};
};

Progress run_variant(Event &event, const GroupedLaunch &grouped, const Policy::Choice &choice, Cores cores) {
  const Launch &launch = grouped.launch();
  Variant &variant = choice.variant;
  const Grouping grouping = grouped.grouping_for(variant.facts());
  const Size3 local = grouping.local[0] && !variant.needs().row_length
                          ? bundle_groups(launch.range, grouping.local, variant.needs().bundle, cores.count)
                          : choose_free_groups(launch.range, grouping, variant.facts(), variant.needs(),
                                               variant.time().picoseconds_per_item(), cores.count);
  const PreparedLaunch prepared(launch, local, variant, cores.count);
  if (Overwrites::Outputs outputs =
          kernel_of(launch).overwrites().settle(event, launch, grouping, prepared, !choice.sample);
      outputs.arguments) {
    WorkerPool::get().post(std::make_unique<RehearsingTask>(event, cores, launch, prepared, std::move(outputs)));
    return Progress::Pending;
  }
  const uint64_t groups = prepared.units();
  const std::optional<uint64_t> expected = prepared.expected_nanoseconds();
  // A kernel may wait for the host through shared virtual memory, or for whoever reads its output.
  const bool may_block = launch.uses_svm || variant.source().info.uses_printf;
  if (!may_block && is_tiny(groups, expected, cores.count) && stack_suits_kernels()) {
    event.start();
    const uint64_t nanoseconds = prepared.run({0, groups}, nullptr, AtomicsTicket::Wish::Alone);
    report_time(choice, nanoseconds);
    prepared.conclude(nanoseconds);
    return Progress::Finished;
  }
  const Split split = split_groups(groups, may_block ? std::nullopt : expected, cores.count);
  const auto running = [&] { return std::make_unique<RunningLaunch>(prepared, choice, split); };
  constexpr uint64_t long_launch = 20'000'000, units_per_thread = 8;
  // On a sub-device, a kernel could be waiting for one on another.
  const bool may_run_solo = prepared.may_run_solo() && !prepared.needs_no_locks() && expected &&
                            cores.count == core_count() && groups >= units_per_thread * cores.count;
  // A try that fails would spoil a trial's sample, so both sides then do what has served the holder.
  Variant &established = choice.holder ? *choice.holder : variant;
  if (may_run_solo && (choice.sample ? established.solo().has_won_last() : variant.solo().is_worth_a_try()))
    WorkerPool::get().post(std::make_unique<SoloTask>(event, cores, split, *expected / split.threads, running()));
  else if (choice.is_provisional && expected.value_or(long_launch) >= long_launch)
    WorkerPool::get().post(std::make_unique<UpgradingTask>(event, cores, split, prepared, grouped, choice));
  else if (const std::optional<PreparedLaunch> holder = holder_to_fall_back_on(launch, choice, prepared, cores.count))
    WorkerPool::get().post(std::make_unique<ChallengingTask>(event, cores, *holder, running()));
  else
    WorkerPool::get().post(std::make_unique<GroupsTask>(event, cores, split, running()));
  return Progress::Pending;
}

Policy::Choice wait_for_code(CpuKernel &kernel, const GroupedLaunch &grouped, Cores cores) {
  std::optional<CompileAhead> ahead;
  if (cores.count > 1) ahead.emplace();
  if (!kernel.debuggable()) return kernel.policy().obtain(grouped);
  kernel.debuggable()->prepare();
  return {*kernel.debuggable()};
}

} // namespace

Progress start_launch(Event &event, const Launch &launch, Cores cores) {
  CpuKernel &kernel = kernel_of(launch);
  Variant *debuggable = kernel.debuggable();
  // A debugger meets the groups that the program named, in order.
  if (debuggable || launch.in_group_order) cores.count = 1;
  const Grouping grouping =
      debuggable ? Grouping{launch.range.local[0] ? launch.range.local : kernel.choose_local_size(launch.range)}
                 : choose_grouping(kernel.info(), launch.range, cores.count);
  const GroupedLaunch grouped(kernel.info(), launch, grouping);
  kernel.note_launch();
  if (debuggable) {
    if (debuggable->entry()) return run_variant(event, grouped, {*debuggable}, cores);
  } else if (const std::optional<Policy::Choice> choice = kernel.policy().choose(grouped)) {
    return run_variant(event, grouped, *choice, cores);
  }
  // Not on a worker, which the kernels that have their code need.
  return event.run_blocking([&event, &kernel, grouped, cores] {
    return run_variant(event, grouped, wait_for_code(kernel, grouped, cores), cores);
  });
}

} // namespace runnel::cpu
