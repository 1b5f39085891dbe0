#include "devices/check/launch/checked_launch.h"

#include "devices/check/host/command_order.h"
#include "devices/check/host/pending.h"
#include "protocol/sub_groups.h"
#include "runtime/queue.h"
#include "runtime/threads.h"
#include "support/check_options.h"
#include "support/log.h"

#include <algorithm>

namespace runnel::check {
namespace {

bool is_clean(const Origin *shadow, uint64_t size) {
  uint32_t any = 0, word = 0;
  for (; size >= sizeof word; size -= sizeof word, any |= word)
    std::memcpy(&word, shadow + size - sizeof word, sizeof word);
  while (size > 0) any |= shadow[--size];
  return any == 0;
}

/// The shadow is clean so far.
inline void load_shadow(const LiveObject &object, uint64_t offset, uint64_t size, Origin *shadow) {
  if (object.is_local()) {
    if (size == 4)
      std::memcpy(shadow, &object.local_shadow[offset], 4);
    else
      std::memcpy(shadow, object.local_shadow.data() + offset, size);
    return;
  }
  const size_t start = object.tracks_writes ? object.record.base - object.block->begin + offset : 0;
  for (size_t done = 0; object.tracks_writes && done < size; done += 32) {
    const size_t count = std::min<size_t>(size - done, 32);
    uint64_t unwritten = ~object.block->written(start + done, count) & ((uint64_t{1} << count) - 1);
    for (; unwritten; unwritten &= unwritten - 1) shadow[done + std::countr_zero(unwritten)] = object.origin;
  }
}

inline void store_shadow(LiveObject &object, uint64_t offset, uint64_t size, const Origin *shadow) {
  if (object.tracks_writes) object.block->mark_written(object.record.base - object.block->begin + offset, size);
  if (object.local_shadow.empty()) return;
  if (!shadow)
    std::memset(object.local_shadow.data() + offset, 0, size);
  else if (size == 4)
    std::memcpy(&object.local_shadow[offset], shadow, 4);
  else
    std::memcpy(object.local_shadow.data() + offset, shadow, size);
}

} // namespace

CheckedLaunch::CheckedLaunch(std::shared_ptr<const KernelMap> map, const compiler::KernelInfo &kernel,
                             const void *program, Event &event, const Launch &launch)
    : map_(std::move(map)), event_(event), range_(launch.range), uses_svm_(launch.uses_svm),
      tracks_commands_(command_order().follows(event)), objects_(*map_, kernel, launch, program, tracks_commands_),
      reports_(*map_, kernel, range_, objects_, per_process<PendingCommands>().trace_of(event)),
      timeline_(volume(range_.local),
                compiler::sub_group_size_of(kernel, event.queue()->device().info().sub_group_size)),
      steps_(*map_, timeline_, reports_,
             compiler::sub_group_size_of(kernel, event.queue()->device().info().sub_group_size)) {
  if (checks().memory) reports_.check_image_arguments(launch);
  if (!checks().races) return;
  races_.emplace(timeline_, *map_, checks().same_value,
                 [this](const RaceDetector::Access &access, ByteKey byte, Trace earlier) {
                   // One access is one repeat, however many of its bytes race.
                   const std::tuple race(access.trace, access.key, earlier.with_change(true));
                   if (std::exchange(last_race_, race) != race)
                     reports_.race(timeline_, accessed_->record.id, byte - accessed_->key, access.trace, earlier);
                 });
}

CheckedLaunch::~CheckedLaunch() {
  if (!races_ || !tracks_commands_) return;
  try {
    CommandOrder::Use use{races_->footprint(first_local_key), map_, {}, uses_svm_ && timeline_.has_synchronised()};
    for (size_t id = 1; id < objects_.size(); ++id)
      if (const LiveObject &object = objects_[id]; object.is_global())
        use.objects.push_back({object.key, object.key + object.size, reports_.describe(id)});
    command_order().note_use(event_, std::move(use));
  } catch (const std::exception &) {
    stop_checking_races();
  }
}

void CheckedLaunch::stop_checking_races() {
  if (races_) warn("the checker has no room left for the races of this launch of kernel '{}'", map_->kernel);
  races_.reset();
}

uint64_t CheckedLaunch::fault(uint64_t site, uint64_t path, uint64_t global_item, uint64_t object, int64_t offset,
                              uint64_t size, uint64_t member, int64_t member_offset, int64_t vector_offset) {
  const std::lock_guard lock(objects_.mutex);
  reports_.follow(path);
  return !reports_.bad_access({site, global_item, object, offset, size, member, member_offset, vector_offset});
}

void CheckedLaunch::texel(uint64_t site, uint64_t global_item, const void *image, uint64_t x, uint64_t y, uint64_t z) {
  const std::lock_guard lock(objects_.mutex);
  reports_.bad_texel(site, global_item, image,
                     {static_cast<int32_t>(x), static_cast<int32_t>(y), static_cast<int32_t>(z)});
}

void CheckedLaunch::broken_rule(uint64_t site, uint64_t path, uint64_t global_item, uint64_t first, uint64_t second,
                                uint64_t third, uint64_t origin) {
  if (origin) return;
  const std::lock_guard lock(objects_.mutex);
  reports_.follow(path);
  reports_.broken_rule(site, global_item, {first, second, third});
}

void CheckedLaunch::begin(uint64_t x, uint64_t y, uint64_t z) {
  if (x == group_id_[0] && y == group_id_[1] && z == group_id_[2]) return;
  group_id_ = {x, y, z};
  const auto count = [&](size_t d) { return (range_.global[d] - 1) / range_.local[d] + 1; };
  group_ = (z * count(1) + y) * count(0) + x;
  timeline_.begin_group(group_);
  steps_.begin_group(group_);
  objects_.begin_group();
}

void CheckedLaunch::check_rivals(LiveObject &object, const Site &site, unsigned item, uint64_t offset, uint64_t size,
                                 bool writes) {
  if (writes && !object.writers.empty()) std::fill_n(&object.writers[offset], size, site.slot + 1);
  for (const LiveObject *rival : object.rivals)
    for (uint64_t byte = offset; byte < offset + size; ++byte)
      if (const uint64_t there = object.key + byte - rival->key; there < rival->size && rival->writers[there])
        return reports_.alias({static_cast<uint64_t>(&site - map_->sites.data()), {group_, item}}, object.record.id,
                              byte, rival->record.id, rival->writers[there] - 1);
}

inline void CheckedLaunch::check_races(LiveObject &object, const Site &site, unsigned item, uint64_t offset,
                                       uint64_t size, bool writes, std::byte *memory, const std::byte *value) {
  if (!object.tracks_races || !races_ || steps_.has_parted()) return;
  if (timeline_.has_run_out()) return stop_checking_races();
  if (!object.rivals.empty() || !object.writers.empty()) [[unlikely]]
    check_rivals(object, site, item, offset, size, writes);
  if (site.is_of_copy) item = timeline_.copier();
  accessed_ = &object;
  races_->check(object.cursor, {object.key + offset, size, Trace(timeline_.stamp(item), site, writes), item,
                                object.is_local(), memory, value});
}

void CheckedLaunch::read(uint64_t site, uint64_t path, uint64_t item, uint64_t object, uint64_t offset, uint64_t size,
                         Origin *shadow) {
  reports_.follow(path);
  LiveObject &live = objects_[object];
  if (shadow) load_shadow(live, offset, size, shadow);
  check_races(live, map_->sites[site], item, offset, size, false);
}

void CheckedLaunch::require_initialised(uint64_t site, unsigned item, uint64_t object, uint64_t offset,
                                        std::span<const Origin> shadow) {
  const Site &about = map_->sites[site];
  const auto is_padding = [&](size_t byte) {
    if (about.component_of_triple) return (offset + byte) / about.component_of_triple % 4 == 3;
    return !about.significant.empty() && !about.significant[byte];
  };
  if (about.has_unknown_layout && std::ranges::count(shadow, 0) != 0) return;
  for (size_t byte = 0; byte < shadow.size(); ++byte)
    if (shadow[byte] && !is_padding(byte))
      return reports_.uninitialised({site, {group_, item}}, shadow[byte], object, offset + byte);
}

void CheckedLaunch::write(uint64_t site, uint64_t path, uint64_t item, uint64_t object, uint64_t offset, uint64_t size,
                          const Origin *shadow, std::byte *memory, const std::byte *value) {
  reports_.follow(path);
  LiveObject &live = objects_[object];
  if (shadow && live.is_global() && !is_clean(shadow, size))
    require_initialised(site, item, object, offset, {shadow, size});
  store_shadow(live, offset, size, shadow);
  check_races(live, map_->sites[site], item, offset, size, true, memory, value);
}

uint64_t CheckedLaunch::atomic(uint64_t site, uint64_t path, uint64_t item, uint64_t object, uint64_t offset,
                               uint64_t size, uint64_t wrote) {
  reports_.follow(path);
  LiveObject &live = objects_[object];
  const Site &about = map_->sites[site];
  std::array<Origin, sizeof(uint64_t)> old{};
  if (checks().uninit) load_shadow(live, offset, size, old.data());
  if (about.reads_too && live.is_global()) {
    require_initialised(site, item, object, offset, {old.data(), size});
    old = {};
  }
  if (wrote) store_shadow(live, offset, size, about.reads_too ? old.data() : nullptr);
  // An atomic may itself acquire what orders it after an earlier plain access.
  timeline_.acquire(item, about, live.key + offset);
  check_races(live, about, item, offset, size, wrote);
  if (wrote) timeline_.release(item, about, live.key + offset, live.is_local());
  return std::bit_cast<uint64_t>(old);
}

void CheckedLaunch::undefined(uint64_t site, uint64_t path, uint64_t item, uint64_t origin) {
  reports_.follow(path);
  reports_.uninitialised({site, {group_, static_cast<unsigned>(item)}}, origin);
}

void CheckedLaunch::sub_group(uint64_t site, uint64_t item, uint64_t present, uint64_t fences, uint64_t path) {
  reports_.follow(path);
  steps_.arrive_in_sub_group(site, item, present, fences);
}

uint64_t CheckedLaunch::copy(uint64_t site, uint64_t item, uint64_t to, uint64_t from, uint64_t count, uint64_t stride,
                             uint64_t event) {
  return steps_.copy(site, item, {to, from, count, stride, event});
}

void CheckedLaunch::wait(uint64_t site, uint64_t item, uint64_t count, const uint64_t *events) {
  constexpr int32_t most_events = 1024;
  steps_.wait(site, item, {events, events ? static_cast<size_t>(std::clamp<int32_t>(count, 0, most_events)) : 0});
}

} // namespace runnel::check
