#include "runtime/migration.h"

#include "runtime/box.h"
#include "runtime/queue.h"
#include "runtime/residence.h"

namespace runnel {
namespace {

/// What a command does with some bytes of an object, and where.
struct Use {
  enum Kind : uint8_t { Read = 1, Overwrite = 2, Update = Read | Overwrite };

  Residence &residence;
  Residence::Range range;
  DeviceMemory *space;
  Kind kind;
  Place *place = nullptr;         ///< If the command has one to be told the address.
  std::byte **argument = nullptr; ///< The same, for a launch.

  bool needs_a_move() const { return kind & Read && !residence.is_current_in(space, range); }
};

class Uses {
public:
  Uses(Command &command, Device &device) : space_(device.own_memory()) {
    std::visit([&](auto &each) { add(each); }, command);
  }

  std::vector<Use> list;

private:
  Use *add(const Memory &memory, const std::byte *start, size_t size, Use::Kind kind) {
    Residence *residence = memory.residence();
    if (!residence) return nullptr;
    const size_t begin = start - memory.root().data();
    return &list.emplace_back(Use{*residence, {begin, begin + size}, space_, kind});
  }

  Use *add(Place &place, const Size3 &region, Use::Kind kind) {
    Use *use = place.memory ? add(*place.memory, place.address, extent_of(place, region), kind) : nullptr;
    if (use) use->place = &place;
    return use;
  }

  void add_target(Place &place, const Size3 &region) {
    add(place, region, is_dense(place, region) ? Use::Overwrite : Use::Update);
  }

  void add(Marker &) {}
  void add(Fill &fill) { add_target(fill.to, fill.region); }

  void add(Copy &copy) {
    Use *source = add(copy.from, copy.region, Use::Read);
    // Bytes that are bound for the application need not visit the device on their way.
    if (source && !copy.to.memory && source->needs_a_move()) source->space = nullptr;
    add_target(copy.to, copy.region);
  }

  void add(Handover &handover) {
    const bool host_writes = handover.map_flags & ~CL_MAP_READ;
    const bool is_unmap = handover.map_flags && handover.to == Handover::To::Device;
    if (is_unmap && !host_writes) return;
    const Use::Kind kind = is_unmap || !handover.keeps_contents ? Use::Overwrite
                           : host_writes                        ? Use::Update
                                                                : Use::Read;
    for (const auto &[start, size] : handover.spans) {
      Use *use = start.memory ? add(*start.memory, start.address, size, kind) : nullptr;
      if (use && (is_unmap || handover.to == Handover::To::Host)) use->space = nullptr;
      if (use && space_ && handover.map_flags) use->residence.note_map(*space_);
    }
  }

  void add(HostCall &call) {
    for (const Ref<Memory> &memory : call.memories)
      if (Use *use = add(*memory, memory->data(), memory->size(), Use::Update)) use->space = nullptr;
  }

  void add(Launch &launch) {
    list.reserve(launch.memories.size());
    for (Launch::BoundMemory &bound : launch.memories) {
      const Memory &memory = *bound.memory;
      if (Use *use = add(memory, memory.data(), memory.size(), bound.read_only ? Use::Read : Use::Update))
        use->argument = &bound.address;
    }
  }

  DeviceMemory *space_;
};

/// From here on the copies count as they will be after the command. Whatever may look at them sooner follows it in
/// its own stream.
void settle(std::span<const Use> uses) {
  for (const Use &use : uses) {
    std::byte *address = use.residence.address_in(use.space) + use.range.begin;
    if (use.argument) *use.argument = address;
    if (use.place) use.place->address = address, use.place->on_device = use.space != nullptr;
  }
  for (const Use &use : uses)
    if (use.kind & Use::Overwrite) use.residence.claim(use.space, use.range);
}

Stream::Progress move_then_submit(Event &event, std::span<const Use> uses) {
  event.wait_for_earlier();
  const bool only_moves = std::holds_alternative<Handover>(event.command());
  if (only_moves) event.start();
  for (const Use &use : uses)
    if (use.kind & Use::Read) use.residence.fetch(use.space, use.range);
  settle(uses);
  return only_moves && event.queue()->device().available() ? Stream::Progress::Finished
                                                           : event.queue()->stream().submit(event);
}

} // namespace

void reserve_memory(Command &command, Device &device) {
  if (!device.own_memory()) return;
  for (const Use &use : Uses(command, device).list) use.residence.address_in(use.space);
}

Stream::Progress migrate_and_submit(Event &event) {
  std::vector<Use> uses = Uses(event.command(), event.queue()->device()).list;
  size_t stale_bytes = 0;
  for (const Use &use : uses) stale_bytes += use.needs_a_move() ? use.range.end - use.range.begin : 0;
  // Waking another thread would take longer than a small move does.
  constexpr size_t small_move = 1 << 20;
  if (stale_bytes && stale_bytes <= small_move && !event.queue()->unfinished_just_before(event))
    return move_then_submit(event, uses);
  if (stale_bytes)
    return event.run_blocking([&event, uses = std::move(uses)] { return move_then_submit(event, uses); });
  settle(uses);
  return event.queue()->stream().submit(event);
}

} // namespace runnel
