#include "runtime/migration.h"

#include "runtime/box.h"
#include "runtime/queue.h"
#include "runtime/residence.h"

namespace runnel {
namespace {

/// What a command does with some bytes of an object, and where.
struct Use {
  /// To discard is to claim bytes for a device without writing them.
  enum Kind : uint8_t { Read = 1, Overwrite = 2, Update = Read | Overwrite, Discard = 4 | Overwrite };

  Residence &residence;
  Residence::Range range;
  DeviceMemory *space;
  Kind kind;
  bool is_applications;         ///< Whether the host copy is.
  const Place *place = nullptr; ///< Of a copy or a fill.

  std::byte *address() const { return residence.address_in(space) + range.begin; }
  bool needs_a_move() const { return (kind & Read || kind == Discard) && !residence.is_current_in(space, range); }
  /// Whether an earlier command may still have to do with the copies that a move would touch.
  bool may_race() const { return is_applications || !residence.is_untouched(); }
};

class Uses {
public:
  Uses(const Command &command, Device &device) : space_(device.own_memory()) {
    std::visit([&](const auto &each) { add(each); }, command);
  }

  std::vector<Use> list;

private:
  Use *add(const Memory &memory, const std::byte *start, size_t size, Use::Kind kind) {
    Residence *residence = memory.residence();
    if (!residence) return nullptr;
    const size_t begin = start - memory.root().data();
    return &list.emplace_back(
        Use{*residence, {begin, begin + size}, space_, kind, (memory.root().flags() & CL_MEM_USE_HOST_PTR) != 0});
  }

  Use *add(const Place &place, const Size3 &region, Use::Kind kind) {
    Use *use = place.memory ? add(*place.memory, place.address, extent_of(place, region), kind) : nullptr;
    if (use) use->place = &place;
    return use;
  }

  void add_target(const Place &place, const Size3 &region) {
    add(place, region, is_dense(place, region) ? Use::Overwrite : Use::Update);
  }

  void add(const Marker &) {}
  void add(const Fill &fill) { add_target(fill.to, fill.region); }

  void add(const Copy &copy) {
    Use *source = add(copy.from, copy.region, Use::Read);
    // Bytes that are bound for the application need not visit the device on their way.
    if (source && !copy.to.memory && !copy.to.on_device && source->needs_a_move()) source->space = nullptr;
    add_target(copy.to, copy.region);
  }

  void add(const Handover &handover) {
    const bool host_writes = handover.map_flags & ~CL_MAP_READ;
    const bool is_unmap = handover.map_flags && handover.to == Handover::To::Device;
    if (is_unmap && !host_writes) return;
    const Use::Kind kind = is_unmap || !handover.keeps_contents ? Use::Overwrite
                           : host_writes                        ? Use::Update
                                                                : Use::Read;
    for (const auto &[start, size] : handover.spans) {
      Use *use = start.memory ? add(*start.memory, start.address, size, kind) : nullptr;
      if (use && (is_unmap || handover.to == Handover::To::Host)) use->space = nullptr;
      if (use && use->space && kind == Use::Overwrite) use->kind = Use::Discard;
      if (use && space_ && handover.map_flags) use->residence.note_map(*space_);
    }
  }

  void add(const HostCall &call) {
    for (const Ref<Memory> &memory : call.memories)
      if (Use *use = add(*memory, memory->data(), memory->size(), Use::Update)) use->space = nullptr;
  }

  void add(const Launch &launch) {
    list.reserve(launch.memories.size());
    for (const Launch::BoundMemory &bound : launch.memories) {
      const Memory &memory = *bound.memory;
      add(memory, memory.data(), memory.size(), bound.read_only ? Use::Read : Use::Update);
    }
  }

  DeviceMemory *space_;
};

/// Applies the revision if the command succeeds, or if it fails.
void revise_at_end(Event &event, Residence &residence, std::shared_ptr<Residence::Revision> revision, bool on_success) {
  if (!revision) return;
  event.at_end([&residence, revision = std::move(revision), on_success](cl_int status) {
    if ((status == CL_COMPLETE) == on_success) residence.revise(*revision);
  });
}

/// The command with the addresses that its uses have in this run.
const Command &with_addresses(Event &event, std::span<const Use> uses) {
  const auto placed = [&](const Place &place) {
    const auto use = std::ranges::find(uses, &place, &Use::place);
    if (use == uses.end()) return place;
    return Place{place.memory, use->address(), place.row_pitch, place.slice_pitch, use->space != nullptr};
  };
  if (const auto *copy = std::get_if<Copy>(&event.command()))
    return event.keep_for_run(Copy{placed(copy->from), placed(copy->to), copy->region});
  if (const auto *fill = std::get_if<Fill>(&event.command()))
    return event.keep_for_run(Fill{placed(fill->to), fill->region, fill->pattern});
  return event.command();
}

/// From here on the copies count as they will be after the command. Whatever may look at them sooner follows it in
/// its own stream. Returns what the device is to run.
const Command &settle(Event &event, std::span<const Use> uses) {
  const Command &run = with_addresses(event, uses);
  for (const Use &use : uses) {
    if (!(use.kind & Use::Overwrite)) continue;
    std::shared_ptr<Residence::Revision> undoing = use.residence.claim(use.space, use.range);
    if (use.kind & Use::Read) continue;
    // Nothing was fetched, so the copy is good only if the command succeeds.
    use.residence.await_delivery();
    if (use.place) revise_at_end(event, use.residence, std::move(undoing), false);
  }
  return run;
}

/// A copy takes its turn in the device's stream, which a move cannot. So a map becomes one if all its bytes are on the
/// device, and an unmap if the device has used the object before.
std::optional<Copy> turn_into_copy(Event &event, const Handover &handover, const Use &use, DeviceMemory &space) {
  // Another queue may map the texels between an image region's rows, and could not tell that they are on their way.
  if (handover.spans.size() > 1 || handover.spans[0].start.row_pitch) return std::nullopt;
  Residence &residence = use.residence;
  const bool is_unmap = handover.to == Handover::To::Device;
  std::shared_ptr<Residence::Revision> revision =
      !is_unmap && use.kind & Use::Read ? residence.plan_download(space, use.range) : nullptr;
  if (is_unmap ? !residence.has_copy_in(space) : !revision) return std::nullopt;

  Copy copy{handover.spans[0].start, handover.spans[0].start, {use.range.size(), 1, 1}};
  Place &on_device = is_unmap ? copy.to : copy.from;
  on_device.address = residence.address_in(&space) + use.range.begin;
  on_device.on_device = true;
  residence.note_copy(space, use.range);
  if (use.kind & Use::Overwrite) revision = residence.claim(nullptr, use.range);
  if (is_unmap) revision = residence.claim(&space, use.range, true), residence.await_delivery();
  revise_at_end(event, residence, std::move(revision), use.kind == Use::Read);
  return copy;
}

/// `ahead_of` is the stream of a launch that is first in its in-order queue, or null.
Stream::Progress move_then_submit(Event &event, std::span<const Use> uses, Stream *ahead_of = nullptr) {
  const bool only_moves = std::holds_alternative<Handover>(event.command());
  if (only_moves) event.start();
  for (const Use &use : uses) {
    if (use.kind & Use::Read) use.residence.fetch(use.space, use.range, ahead_of);
    if (use.kind == Use::Discard) use.residence.clear(*use.space, use.range, Residence::Clear::All);
  }
  const Command &run = settle(event, uses);
  return only_moves && event.queue()->device().available() ? Stream::Progress::Finished
                                                           : event.queue()->stream().submit(event, run);
}

/// A launch always works on the device's copies, which never move. So its runs need no copy of it.
void bind_to(DeviceMemory &space, Launch &launch) {
  for (Launch::BoundMemory &bound : launch.memories) {
    const Memory &memory = *bound.memory;
    if (Residence *residence = memory.residence())
      bound.address = residence->address_in(&space) + (memory.data() - memory.root().data());
    std::memcpy(&launch.arguments[bound.slot], static_cast<const void *>(&bound.address), sizeof bound.address);
  }
}

} // namespace

void reserve_memory(Command &command, Device &device) {
  const auto *handover = std::get_if<Handover>(&command);
  if (!device.own_memory() || (handover && handover->map_flags)) return;
  if (auto *launch = std::get_if<Launch>(&command)) return bind_to(*device.own_memory(), *launch);
  for (const Use &use : Uses(command, device).list) use.residence.address_in(use.space);
}

Stream::Progress migrate_and_submit(Event &event) {
  Queue &queue = *event.queue();
  // It is bound to fail, and must claim nothing.
  if (!queue.device().available()) return queue.stream().submit(event, event.keep_for_run(Marker{}));
  std::vector<Use> uses = Uses(event.command(), queue.device()).list;
  const auto *handover = std::get_if<Handover>(&event.command());
  DeviceMemory *space = queue.device().own_memory();
  if (space && handover && handover->map_flags && !uses.empty())
    if (std::optional<Copy> copy = turn_into_copy(event, *handover, uses[0], *space))
      return queue.stream().submit(event, event.keep_for_run(std::move(*copy)));

  size_t stale_bytes = 0;
  bool may_race = handover != nullptr, may_wait = false;
  for (const Use &use : uses) {
    if (!use.needs_a_move()) continue;
    if (use.space) use.residence.clear(*use.space, use.range, Residence::Clear::NeverWritten);
    if (!use.needs_a_move()) continue;
    stale_bytes += use.range.size();
    may_race = may_race || use.may_race();
    may_wait = may_wait || use.residence.is_on_busy_device();
  }
  if (!stale_bytes) return queue.stream().submit(event, settle(event, uses));

  // Waking another thread would take longer than a small move does.
  constexpr size_t small_move = 1 << 20;
  const bool is_first = !queue.unfinished_just_before(event);
  const bool is_launch_in_turn = is_first && queue.in_order() && std::holds_alternative<Launch>(event.command());
  if (stale_bytes <= small_move && !may_wait && (is_first || !may_race))
    return move_then_submit(event, uses, is_launch_in_turn ? &queue.stream() : nullptr);
  return event.run_blocking([&event, uses = std::move(uses), may_race] {
    if (may_race) event.wait_for_earlier();
    return move_then_submit(event, uses);
  });
}

} // namespace runnel
