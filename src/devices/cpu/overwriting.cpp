#include "devices/cpu/overwriting.h"

#include "devices/cpu/host_memory.h"
#include "runtime/box.h"
#include "support/log.h"

#include <algorithm>

namespace runnel::cpu {
namespace {

void settle_read(const Place &place) {
  if (place.memory) place.memory->settle_zeros();
}

void settle_written(const Place &place, const Size3 &region) {
  if (!place.memory) return;
  place.memory->settle_zeros(place.address == place.memory->root().data() && is_dense(place, region) ? volume(region)
                                                                                                     : 0);
}

uint64_t bit_of(const Launch::BoundMemory &bound) { return bound.argument < 64 ? uint64_t{1} << bound.argument : 0; }

std::string describe(const Launch &launch, const compiler::KernelInfo &kernel) {
  std::string bytes;
  const auto append = [&](const auto &value) { bytes.append(reinterpret_cast<const char *>(&value), sizeof value); };
  append(launch.range.dimensions);
  for (const Size3 &sizes : {launch.range.offset, launch.range.global, launch.range.local}) append(sizes);
  for (const compiler::ArgumentInfo &argument : kernel.arguments)
    if (argument.kind != compiler::ArgumentKind::Buffer && argument.kind != compiler::ArgumentKind::Image)
      bytes.append(reinterpret_cast<const char *>(launch.arguments.data()) + argument.offset, argument.size);
  for (const Launch::BoundMemory &bound : launch.memories)
    append(std::pair<size_t, size_t>(bound.argument, bound.memory->size()));
  return bytes;
}

} // namespace

void settle_zeros(const Command &command) {
  if (const auto *copy = std::get_if<Copy>(&command)) {
    settle_read(copy->from);
    settle_written(copy->to, copy->region);
  } else if (const auto *fill = std::get_if<Fill>(&command)) {
    settle_written(fill->to, fill->region);
  } else if (const auto *handover = std::get_if<Handover>(&command)) {
    for (const Handover::Span &span : handover->spans) settle_read(span.start);
  } else if (const auto *call = std::get_if<HostCall>(&command)) {
    for (const Ref<Memory> &memory : call->memories) memory->settle_zeros();
  }
}

Overwrites::Record &Overwrites::record_of(const std::string &launch) {
  constexpr size_t most_records = 16;
  if (const auto found = std::ranges::find(records_, launch, &Record::launch); found != records_.end()) return *found;
  if (records_.size() == most_records) records_.pop_front();
  return records_.emplace_back(launch);
}

Overwrites::Outputs Overwrites::settle(const Launch &launch, const PreparedLaunch &prepared, bool may_rehearse) {
  uint64_t owed = 0, bytes = 0;
  bool is_any_owed = false;
  for (const Launch::BoundMemory &bound : launch.memories) {
    if (!bound.memory->is_owed_zeros()) continue;
    is_any_owed = true;
    if (bound.memory->parent() || !(prepared.variant().needs().blind_outputs & bit_of(bound))) continue;
    owed |= bit_of(bound);
    bytes += bound.memory->size();
  }
  if (!is_any_owed) return {};
  Outputs doubtful;
  std::array<size_t, 64> overwritten{};
  if (owed) {
    doubtful.launch = describe(launch, prepared.variant().source().info);
    const std::lock_guard lock(mutex_);
    Record &record = record_of(doubtful.launch);
    overwritten = record.overwritten;
    // At over a nanosecond for each byte, the clearing is lost in the kernel's own time.
    constexpr unsigned enough_sightings = 16;
    if (++record.sightings >= enough_sightings && may_rehearse &&
        prepared.expected_nanoseconds().value_or(UINT64_MAX) <= bytes)
      doubtful.arguments = owed & ~record.rehearsed;
    record.rehearsed |= doubtful.arguments;
  }
  for (const Launch::BoundMemory &bound : launch.memories)
    if (!(doubtful.arguments & bit_of(bound)))
      bound.memory->settle_zeros(owed & bit_of(bound) ? overwritten[bound.argument] : 0);
  return doubtful;
}

void Overwrites::rehearse(const Launch &launch, const PreparedLaunch &prepared, const Outputs &outputs) {
  Launch into_zeros = launch;
  std::vector<std::pair<const Launch::BoundMemory *, std::unique_ptr<Allocation>>> copies;
  for (const Launch::BoundMemory &bound : launch.memories) {
    if (!(outputs.arguments & bit_of(bound))) continue;
    const std::byte *copy =
        copies.emplace_back(&bound, allocate_host_memory(bound.memory->size(), memory_alignment, Contents::Zeros))
            .second->data();
    std::memcpy(&into_zeros.arguments[bound.slot], static_cast<const void *>(&copy), sizeof copy);
  }
  PreparedLaunch(into_zeros, prepared.local_size(), prepared.variant(), 1).run({0, prepared.units()}, nullptr);
  for (const auto &[bound, copy] : copies) {
    bound->memory->settle_zeros(bound->memory->size());
    std::memset(bound->address, 0xff, bound->memory->size());
  }
  prepared.run({0, prepared.units()}, nullptr);

  for (const auto &[bound, copy] : copies) {
    const size_t size = bound->memory->size();
    const size_t alike = std::mismatch(bound->address, bound->address + size, copy->data()).first - bound->address;
    std::memcpy(bound->address + alike, copy->data() + alike, size - alike);
    log("kernel {} overwrites {} of the {} bytes of argument {}", prepared.variant().source().info.name, alike, size,
        bound->argument);
    const std::lock_guard lock(mutex_);
    record_of(outputs.launch).overwritten[bound->argument] = alike;
  }
}

} // namespace runnel::cpu
