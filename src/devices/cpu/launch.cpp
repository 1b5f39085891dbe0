#include "devices/cpu/launch.h"

#include "devices/cpu/debug/crash_watch.h"
#include "devices/cpu/debug/item_scheduler.h"
#include "devices/cpu/executable.h"
#include "devices/cpu/fibres.h"
#include "devices/cpu/forecast.h"
#include "devices/cpu/host/architecture.h"
#include "devices/cpu/host_memory.h"
#include "devices/cpu/launch_shape.h"
#include "devices/cpu/partial_sums.h"
#include "devices/cpu/printf_output.h"
#include "devices/cpu/worker_pool.h"
#include "support/log.h"
#include "support/round_up.h"

#include <boost/container/small_vector.hpp>

namespace runnel::cpu {
namespace {

/// Half of what stack_suits_kernels() asks for.
constexpr uint64_t frames_on_any_stack = 512 << 10;

/// Off the heap if it is small, as an allocation would add a tenth to a tiny launch.
using ArgumentBlock =
    boost::container::small_vector<std::byte, 256, void,
                                   boost::container::small_vector_options_t<boost::container::inplace_alignment<16>>>;

/// If there are local arguments, makes `block` a copy of the launch's in which their sizes have become offsets from
/// `start`. Returns where they end.
uint64_t place_local_arguments(const compiler::KernelInfo &kernel, const Launch &launch, ArgumentBlock &block,
                               uint64_t start) {
  for (const compiler::ArgumentInfo &argument : kernel.arguments) {
    if (argument.kind != compiler::ArgumentKind::Local) continue;
    if (block.empty()) block.assign(launch.arguments.data(), launch.arguments.data() + launch.arguments.size());
    uint64_t size = 0;
    start = round_up(start, memory_alignment);
    std::memcpy(&size, &block[argument.offset], sizeof size);
    std::memcpy(&block[argument.offset], &start, sizeof start);
    start += size;
  }
  return start;
}

/// A launch with its code ready and its memory laid out.
class PreparedLaunch {
public:
  PreparedLaunch(const Launch &launch, const Size3 &local, Variant &variant, unsigned threads)
      : variant_(variant), supervisor_(launch.supervisor), items_(volume(launch.range.global)),
        scalars_(hash_scalars(info(), launch.arguments)) {
    const NDRange &range = launch.range;
    const CodeNeeds &needs = variant.needs();
    record_.work_dim = range.dimensions;
    for (size_t d = 0; d < 3; ++d) {
      record_.global_offset[d] = range.offset[d];
      record_.global_size[d] = range.global[d];
      record_.local_size[d] = local[d];
      record_.group_count[d] = (range.global[d] - 1) / local[d] + 1;
    }
    record_.private_offset =
        round_up(place_local_arguments(info(), launch, placed_arguments_, needs.local_bytes), arena_alignment);
    record_.arguments = placed_arguments_.empty() ? launch.arguments.data() : placed_arguments_.data();
    record_.arena_size =
        record_.private_offset + needs.private_bytes + needs.private_bytes_per_item * round_up(volume(local), 64);
    // A report of a crash is in terms of the program's own buffers.
    if (!needs.accumulators.empty() && !reports_crashes())
      sums_ = sums_worth_copying(launch, needs, expected_nanoseconds(), threads);
  }
  PreparedLaunch(const PreparedLaunch &other)
      : variant_(other.variant_), supervisor_(other.supervisor_), items_(other.items_), scalars_(other.scalars_),
        placed_arguments_(other.placed_arguments_), record_(other.record_), sums_(other.sums_) {
    if (!placed_arguments_.empty()) record_.arguments = placed_arguments_.data();
  }

  Size3 local_size() const { return {record_.local_size[0], record_.local_size[1], record_.local_size[2]}; }
  uint64_t groups() const { return record_.group_count[0] * record_.group_count[1] * record_.group_count[2]; }
  std::optional<uint64_t> expected_nanoseconds() const { return variant_.time().predict(items_, scalars_); }

  /// Runs groups on this thread, and returns the nanoseconds that they took.
  uint64_t run(Claims::Run first, Claims *more) const {
    const Arena arena(variant_.needs().fibre_lanes ? arena_size_for_fibres(record_, variant_.needs())
                                                   : record_.arena_size);
    const KernelModes modes(variant_.source().unit.options.flush_denormals);
    const Sampling sampling(variant_.sampled());
    const auto run_all = [&](const LaunchRecord &record) {
      for (std::optional run = first; run; run = more ? more->next() : std::nullopt)
        run_groups(record, arena.data(), *run);
    };
    const auto run_claims = [&](const LaunchRecord &record) {
      if (sums_.empty() || !more) return run_all(record);
      const PartialSums sums(sums_, {record.arguments, info().argument_block_size});
      LaunchRecord own = record;
      own.arguments = sums.arguments();
      own.owned_sums = sums.owned();
      run_all(own);
      sums.add_to_buffers();
    };
    const cl_ulong start = host_time();
    const uint64_t frames = variant_.facts().debuggable ? 0 : variant_.needs().stack_bytes;
    if (frames > frames_on_any_stack)
      GuardedStack(round_up(frames + frames_on_any_stack, arena_alignment)).call([&] { run_claims(record_); });
    else if (reports_crashes())
      run_watched(variant_, record_, arena.data(), first.first, std::ref(run_claims));
    else
      run_claims(record_);
    return host_time() - start;
  }

  /// With no time if other code ran some of it.
  void conclude(std::optional<uint64_t> nanoseconds) const {
    if (nanoseconds) variant_.time().record(items_, scalars_, *nanoseconds);
    if (info().uses_printf) flush_kernel_output();
  }

private:
  const compiler::KernelInfo &info() const { return variant_.source().info; }

  void run_groups(const LaunchRecord &record, std::byte *arena, Claims::Run run) const {
    if (variant_.facts().debuggable) return run_debuggable(variant_, record, arena, run.first, run.count);
    if (variant_.needs().fibre_lanes)
      return run_as_fibres(variant_.entry(), variant_.needs(), record, arena, run.first, run.count);
    const auto groups = [&] { variant_.entry()(&record, arena, run.first, run.count); };
    supervisor_ ? supervisor_->run(std::cref(groups)) : groups();
  }

  Variant &variant_;
  Supervisor *supervisor_;
  uint64_t items_;
  uint64_t scalars_;
  ArgumentBlock placed_arguments_;
  LaunchRecord record_;
  std::vector<SharedSum> sums_;
};

/// Launches may race to add to a meter, as it is only a guide.
void report_time(const Policy::Choice &choice, uint64_t nanoseconds) {
  constexpr auto relaxed = std::memory_order_relaxed;
  if (choice.meter) choice.meter->store(choice.meter->load(relaxed) + nanoseconds, relaxed);
  if (choice.sample) choice.sample->store(nanoseconds + 1, relaxed);
}

class GroupsTask final : public Task {
public:
  GroupsTask(Event &event, Cores cores, Split split, const PreparedLaunch &launch, const Policy::Choice &choice)
      : Task(event, cores, split), launch_(launch), choice_(choice) {}

private:
  void work(Claims::Run run, Claims &claims) override {
    nanoseconds_.fetch_add(launch_.run(run, &claims), std::memory_order_relaxed);
  }
  void conclude() override {
    report_time(choice_, nanoseconds_);
    launch_.conclude(nanoseconds_);
  }

  PreparedLaunch launch_;
  Policy::Choice choice_;
  std::atomic<uint64_t> nanoseconds_{0};
};

/// For a launch on first code that may be long. It earns hot code as it goes, and its later groups run on that.
class UpgradingTask final : public Task {
public:
  UpgradingTask(Event &event, Cores cores, Split split, const PreparedLaunch &first, const GroupedLaunch &grouped,
                const Policy::Choice &choice)
      : Task(event, cores, split), first_(first), grouped_(grouped), choice_(choice) {}

private:
  static constexpr uint64_t nanoseconds_between_looks = 2'000'000;

  void work(Claims::Run run, Claims &claims) override {
    uint64_t step = split().grain, unreported = 0;
    for (std::optional next = run; next; next = claims.next())
      while (next->count) {
        if (const PreparedLaunch *better = better_.load(std::memory_order_acquire))
          return void(better->run(*next, &claims));
        const uint64_t count = std::min(next->count, step), nanoseconds = first_.run({next->first, count}, nullptr);
        *next = {next->first + count, next->count - count};
        if (count == step && nanoseconds < nanoseconds_between_looks / 4) step *= 4;
        unreported += nanoseconds;
        if (unreported < nanoseconds_between_looks) continue;
        report(std::exchange(unreported, 0));
        look_for_better_code();
      }
    report(unreported);
  }

  void report(uint64_t nanoseconds) {
    report_time(choice_, nanoseconds);
    nanoseconds_.fetch_add(nanoseconds, std::memory_order_relaxed);
  }

  void look_for_better_code() {
    Variant *variant = static_cast<CpuKernel &>(*grouped_.launch().kernel).policy().upgrade(grouped_);
    if (!variant || !suits_groups(*variant) || is_upgrading_.exchange(true)) return;
    log("kernel {} goes on with hot code in the middle of a launch", variant->source().info.name);
    better_.store(&upgraded_.emplace(grouped_.launch(), first_.local_size(), *variant, cores().count),
                  std::memory_order_release);
  }

  /// The groups have been chosen, and numbered.
  bool suits_groups(const Variant &variant) const {
    const LaunchFacts &facts = variant.facts();
    const Bundle &bundle = variant.needs().bundle, &before = choice_.variant.needs().bundle;
    Size3 local = first_.local_size();
    const size_t bundled = before.most > 1 ? std::exchange(local[before.dimension], 1) : 1;
    if (bundled < bundle.least || bundled > bundle.most) return false;
    for (size_t d = 0; d < 3; ++d)
      if ((facts.local_size[d] && facts.local_size[d] != local[d]) || local[d] % facts.local_multiple[d] != 0)
        return false;
    return facts.merged_size == choice_.variant.facts().merged_size;
  }

  void conclude() override { first_.conclude(upgraded_ ? std::nullopt : std::optional(nanoseconds_.load())); }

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
  const Size3 local = grouping.local[0]
                          ? bundle_groups(launch.range, grouping.local, variant.needs().bundle, cores.count)
                          : choose_free_groups(launch.range, grouping, variant.facts(), variant.needs(),
                                               variant.time().picoseconds_per_item(), cores.count);
  const PreparedLaunch prepared(launch, local, variant, cores.count);
  const uint64_t groups = prepared.groups();
  const std::optional<uint64_t> expected = prepared.expected_nanoseconds();
  // A kernel may wait for the host through shared virtual memory, or for whoever reads its output.
  const bool may_block = launch.uses_svm || variant.source().info.uses_printf;
  if (!may_block && is_tiny(groups, expected, cores.count) && stack_suits_kernels()) {
    event.start();
    const uint64_t nanoseconds = prepared.run({0, groups}, nullptr);
    report_time(choice, nanoseconds);
    prepared.conclude(nanoseconds);
    return Progress::Finished;
  }
  const Split split = split_groups(groups, may_block ? std::nullopt : expected, cores.count);
  constexpr uint64_t long_launch = 20'000'000;
  if (choice.is_provisional && expected.value_or(long_launch) >= long_launch)
    WorkerPool::get().post(std::make_unique<UpgradingTask>(event, cores, split, prepared, grouped, choice));
  else
    WorkerPool::get().post(std::make_unique<GroupsTask>(event, cores, split, prepared, choice));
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
  auto &kernel = static_cast<CpuKernel &>(*launch.kernel);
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
