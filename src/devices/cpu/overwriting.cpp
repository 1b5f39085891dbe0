#include "devices/cpu/overwriting.h"

#include "devices/cpu/host_memory.h"
#include "devices/cpu/launch_shape.h"
#include "devices/cpu/prepared_launch.h"
#include "runtime/box.h"
#include "support/log.h"

#include <algorithm>

namespace runnel::cpu {
namespace {

void settle_read(const Place &place) {
  if (place.memory) place.memory->settle_zeros();
}

using Skipped = std::vector<std::span<std::byte>>;

/// Leaves out the first `overwritten` bytes.
void settle_all_but(const Memory &memory, size_t overwritten, Skipped &skipped) {
  if (overwritten && memory.is_owed_zeros()) skipped.emplace_back(memory.root().data(), overwritten);
  memory.settle_zeros(overwritten);
}

void clear_on_failure(Event &event, Skipped skipped) {
  if (skipped.empty()) return;
  event.at_end([skipped = std::move(skipped)](cl_int status) {
    if (status == CL_COMPLETE) return;
    for (const std::span<std::byte> bytes : skipped) std::ranges::fill(bytes, std::byte{});
  });
}

void settle_written(Event &event, const Place &place, const Size3 &region) {
  if (!place.memory) return;
  const bool is_from_start = place.address == place.memory->root().data() && is_dense(place, region);
  Skipped skipped;
  settle_all_but(*place.memory, is_from_start ? volume(region) : 0, skipped);
  clear_on_failure(event, std::move(skipped));
}

uint64_t bit_of(const Launch::BoundMemory &bound) { return bound.argument < 64 ? uint64_t{1} << bound.argument : 0; }

std::string describe(const Launch &launch, const Grouping &grouping, const Variant &variant) {
  std::string bytes;
  const auto append = [&](const auto &value) { bytes.append(reinterpret_cast<const char *>(&value), sizeof value); };
  append(launch.range.dimensions);
  for (const Size3 &sizes :
       {launch.range.offset, launch.range.global, launch.range.local, grouping.local, grouping.merged})
    append(sizes);
  const std::vector<std::optional<uint64_t>> &formats = variant.facts().constants;
  for (size_t index = 0; const compiler::ArgumentInfo &argument : variant.source().info.arguments) {
    if (argument.kind == compiler::ArgumentKind::Image)
      append(formats.empty() ? 0 : formats[index].value_or(0));
    else if (argument.kind != compiler::ArgumentKind::Buffer)
      bytes.append(reinterpret_cast<const char *>(launch.arguments.data()) + argument.offset, argument.size);
    ++index;
  }
  for (const Launch::BoundMemory &bound : launch.memories)
    append(std::pair<size_t, size_t>(bound.argument, bound.memory->size()));
  return bytes;
}

} // namespace

void settle_zeros(Event &event, const Command &command) {
  if (const auto *copy = std::get_if<Copy>(&command)) {
    settle_read(copy->from);
    settle_written(event, copy->to, copy->region);
  } else if (const auto *fill = std::get_if<Fill>(&command)) {
    settle_written(event, fill->to, fill->region);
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

Overwrites::Outputs Overwrites::settle(Event &event, const Launch &launch, const Grouping &grouping,
                                       const PreparedLaunch &prepared, bool may_rehearse) {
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
    doubtful.launch = describe(launch, grouping, prepared.variant());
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
  Skipped skipped;
  for (const Launch::BoundMemory &bound : launch.memories)
    settle_all_but(*bound.memory, owed & bit_of(bound) ? overwritten[bound.argument] : 0, skipped);
  clear_on_failure(event, std::move(skipped));
  return doubtful;
}

void Overwrites::rehearse(const Launch &launch, const PreparedLaunch &prepared, const Outputs &outputs) {
  const auto run_into = [&](std::byte filling) {
    Launch diverted = launch;
    std::array<std::unique_ptr<Allocation>, 64> scratch;
    for (const Launch::BoundMemory &bound : launch.memories) {
      if (!(outputs.arguments & bit_of(bound))) continue;
      scratch[bound.argument] = allocate_host_memory(bound.memory->size(), memory_alignment, Contents::Any);
      std::byte *start = scratch[bound.argument]->data();
      std::fill_n(start, bound.memory->size(), filling);
      std::memcpy(&diverted.arguments[bound.slot], static_cast<const void *>(&start), sizeof start);
    }
    PreparedLaunch(diverted, prepared.local_size(), prepared.variant(), 1).run({0, prepared.units()}, nullptr);
    return scratch;
  };
  const auto zeros = run_into(std::byte{0}), ones = run_into(std::byte{0xff});

  for (const Launch::BoundMemory &bound : launch.memories) {
    if (!(outputs.arguments & bit_of(bound))) continue;
    const std::span<const std::byte> first(zeros[bound.argument]->data(), bound.memory->size());
    const size_t alike = std::mismatch(first.begin(), first.end(), ones[bound.argument]->data()).first - first.begin();
    log("kernel {} overwrites {} of the {} bytes of argument {}", prepared.variant().source().info.name, alike,
        first.size(), bound.argument);
    const std::lock_guard lock(mutex_);
    record_of(outputs.launch).overwritten[bound.argument] = alike;
  }
}

} // namespace runnel::cpu
