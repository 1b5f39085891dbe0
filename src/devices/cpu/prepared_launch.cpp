#include "devices/cpu/prepared_launch.h"

#include "devices/cpu/debug/crash_watch.h"
#include "devices/cpu/debug/item_scheduler.h"
#include "devices/cpu/fibres.h"
#include "devices/cpu/host/architecture.h"
#include "devices/cpu/host_memory.h"
#include "devices/cpu/printf_output.h"
#include "runtime/signature.h"
#include "support/round_up.h"

namespace runnel::cpu {

/// Half of what stack_suits_kernels() asks for.
constexpr uint64_t frames_on_any_stack = 512 << 10;

/// With atomics of its own, while the kernel runs.
static bool host_may_join_in(const Launch &launch) {
  return launch.uses_svm || std::ranges::any_of(launch.memories, [](const Launch::BoundMemory &bound) {
           const Memory &root = bound.memory->root();
           return !bound.read_only &&
                  (root.flags() & CL_MEM_USE_HOST_PTR || root.mapping_count() || bound.memory->mapping_count());
         });
}

PreparedLaunch::PreparedLaunch(const Launch &launch, const Size3 &local, Variant &variant, unsigned threads)
    : variant_(variant), supervisor_(launch.supervisor), items_(volume(launch.range.global)),
      scalars_(hash_scalars(info(), launch.arguments)),
      may_run_solo_(variant.needs().atomics == CodeNeeds::Atomics::Unlockable && !host_may_join_in(launch) &&
                    !launch.supervisor && !info().uses_printf) {
  const NDRange &range = launch.range;
  const CodeNeeds &needs = variant.needs();
  record_.work_dim = range.dimensions;
  for (size_t d = 0; d < 3; ++d) {
    record_.global_offset[d] = range.offset[d];
    record_.global_size[d] = range.global[d];
    record_.local_size[d] = local[d];
    record_.group_count[d] = (range.global[d] - 1) / local[d] + 1;
  }
  record_.private_offset = round_up(place_local_arguments(launch, needs.local_bytes), arena_alignment);
  record_.arguments = placed_arguments_.empty() ? launch.arguments.data() : placed_arguments_.data();
  record_.arena_size =
      record_.private_offset + needs.private_bytes + needs.private_bytes_per_item * round_up(volume(local), 64);
  // A report of a crash is in terms of the program's own buffers.
  if (needs.accumulators.empty() || reports_crashes()) return;
  // A time that was taken with copies would be several times as long without them, so they must not end on that.
  constexpr uint64_t gain_of_copies = 5;
  std::optional<uint64_t> with_shared_sums = expected_nanoseconds();
  if (with_shared_sums && variant_.was_timed_with_copies()) *with_shared_sums *= gain_of_copies;
  sums_ = sums_worth_copying(launch, needs, with_shared_sums, threads);
}

PreparedLaunch::PreparedLaunch(const PreparedLaunch &other)
    : variant_(other.variant_), supervisor_(other.supervisor_), items_(other.items_), scalars_(other.scalars_),
      may_run_solo_(other.may_run_solo_), placed_arguments_(other.placed_arguments_), record_(other.record_),
      sums_(other.sums_) {
  if (!placed_arguments_.empty()) record_.arguments = placed_arguments_.data();
}

/// If there are local arguments, copies the launch's block and turns their sizes there into offsets from `start`.
/// Returns where they end.
uint64_t PreparedLaunch::place_local_arguments(const Launch &launch, uint64_t start) {
  ArgumentBlock &block = placed_arguments_;
  for (const compiler::ArgumentInfo &argument : info().arguments) {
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

uint64_t PreparedLaunch::run(Claims::Run first, const More &more, AtomicsTicket::Wish wish, KeptSums *kept) const {
  const Arena arena(variant_.needs().fibre_lanes ? arena_size_for_fibres(record_, variant_.needs())
                                                 : record_.arena_size);
  const KernelModes modes(variant_.source().unit.options.flush_denormals);
  const Sampling sampling(variant_.sampled());
  std::optional<AtomicsTicket> ticket;
  if (variant_.needs().atomics != CodeNeeds::Atomics::None)
    ticket.emplace(may_run_solo_ ? wish : AtomicsTicket::Wish::Shared);
  const auto run_all = [&](const LaunchRecord &record) {
    for (std::optional run = first; run; run = more ? more() : std::nullopt) run_groups(record, arena.data(), *run);
  };
  const auto run_claims = [&](const LaunchRecord &record) {
    if (ticket && ticket->is_alone()) {
      LaunchRecord alone = record;
      alone.is_alone = 1;
      return run_all(alone);
    }
    if (sums_.empty() || !more) return run_all(record);
    std::list<PartialSums> copies;
    const PartialSums &sums = copies.emplace_back(sums_, std::span(record.arguments, info().argument_block_size));
    LaunchRecord own = record;
    own.arguments = sums.arguments();
    own.owned_sums = sums.owned();
    run_all(own);
    if (!kept) return sums.add_to_buffers();
    const std::lock_guard lock(kept->mutex);
    kept->copies.splice(kept->copies.end(), copies);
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

bool PreparedLaunch::has_uniform_groups() const {
  const Bundle &bundle = variant_.needs().bundle;
  for (size_t d = 0; d < 3; ++d)
    if (record_.global_size[d] % record_.local_size[d] != 0 && (bundle.most == 1 || d != bundle.dimension))
      return false;
  return true;
}

uint64_t PreparedLaunch::slices_of_sums() const {
  constexpr uint64_t slice_bytes = 8 << 10, fewest_slices = 4;
  uint64_t slices = 0;
  for (const SharedSum &sum : sums_) slices += sum.bytes.size() / slice_bytes;
  return slices >= fewest_slices ? slices : 0;
}

uint64_t PreparedLaunch::add_up(const KeptSums &kept, Claims::Run slices) const {
  const KernelModes modes(variant_.source().unit.options.flush_denormals);
  const AtomicsTicket ticket(AtomicsTicket::Wish::Shared);
  const cl_ulong start = host_time();
  for (uint64_t slice = slices.first; slice < slices.first + slices.count; ++slice)
    PartialSums::add_slice(kept.copies, slice, slices_of_sums());
  return host_time() - start;
}

void PreparedLaunch::conclude(std::optional<uint64_t> nanoseconds) const {
  if (nanoseconds) variant_.time().record(items_, scalars_, *nanoseconds);
  if (nanoseconds && !variant_.needs().accumulators.empty()) variant_.was_timed_with_copies() = !sums_.empty();
  if (info().uses_printf) flush_kernel_output();
}

void PreparedLaunch::run_groups(const LaunchRecord &record, std::byte *arena, Claims::Run units) const {
  const uint64_t each = variant_.needs().groups_at_a_time, first = units.first * each;
  const Claims::Run run{first, std::min(units.count * each, groups() - first)};
  if (variant_.facts().debuggable) return run_debuggable(variant_, record, arena, run.first, run.count);
  if (variant_.needs().fibre_lanes)
    return run_as_fibres(variant_.entry(), variant_.needs(), record, arena, run.first, run.count);
  const auto groups = [&] { variant_.entry()(&record, arena, run.first, run.count); };
  supervisor_ ? supervisor_->run(std::cref(groups)) : groups();
}

} // namespace runnel::cpu
