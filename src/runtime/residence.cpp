#include "runtime/residence.h"

#include "support/error.h"
#include "support/log.h"

#include <algorithm>

namespace runnel {
namespace {

constexpr uint64_t host_bit = 1;
/// Bytes that nobody has written are as good in one place as in another.
constexpr uint64_t everywhere = ~uint64_t{0};

} // namespace

Residence::Residence(std::span<std::byte> home, bool has_contents, Pin pin)
    : home_(home), pin_(pin), copies_(1), runs_{{0, has_contents ? host_bit : everywhere}, {home.size(), 0}} {}

size_t Residence::index_of(DeviceMemory *space) {
  const size_t index = std::ranges::find(copies_, space, &Copy::space) - copies_.begin();
  if (index == copies_.size()) copies_.push_back({space});
  return index;
}

std::byte *Residence::address_of(size_t index) {
  Copy &copy = copies_[index];
  if (!copy.space) return home_.data();
  if (!copy.allocation) copy.allocation = copy.space->allocate(home_.size());
  return copy.allocation->data();
}

std::byte *Residence::address_in(DeviceMemory *space) {
  const std::lock_guard lock(mutex_);
  return address_of(index_of(space));
}

bool Residence::is_current_in(DeviceMemory *space, Range range) {
  const std::lock_guard lock(mutex_);
  const Holders bit = Holders{1} << index_of(space);
  for (auto run = std::prev(runs_.upper_bound(range.begin)); run->first < range.end; ++run)
    if (!(run->second & bit)) return false;
  return true;
}

Residence::Runs::iterator Residence::split_at(size_t offset) {
  const auto run = std::prev(runs_.upper_bound(offset));
  return run->first == offset ? run : runs_.emplace_hint(std::next(run), offset, run->second);
}

void Residence::merge_equal_runs(Range range) {
  for (auto run = runs_.lower_bound(std::max<size_t>(range.begin, 1)); run != runs_.end() && run->first <= range.end;)
    run = run->second == std::prev(run)->second ? runs_.erase(run) : std::next(run);
}

void Residence::claim(DeviceMemory *space, Range range) {
  const std::lock_guard lock(mutex_);
  const Holders bit = Holders{1} << index_of(space);
  const auto around = std::prev(runs_.upper_bound(range.begin));
  if (range.begin == range.end || (around->second == bit && std::next(around)->first >= range.end)) return;
  const auto first = split_at(range.begin), end = split_at(range.end);
  first->second = bit;
  runs_.erase(std::next(first), end);
  merge_equal_runs(range);
}

void Residence::fetch(DeviceMemory *space, Range range) {
  const std::lock_guard lock(mutex_);
  const size_t index = index_of(space);
  const Holders bit = Holders{1} << index;
  size_t lost_bytes = 0;
  for (auto run = split_at(range.begin), end = split_at(range.end); run != end; ++run) {
    if (run->second & bit) continue;
    const Range stale{run->first, std::next(run)->first};
    if (!(run->second & host_bit) && !bring_home(stale, run->second)) {
      // One command fails, and the object is then of use again.
      run->second = everywhere;
      lost_bytes += stale.end - stale.begin;
      continue;
    }
    run->second |= host_bit;
    if (!space) continue;
    note_move(*space, stale.end - stale.begin);
    space->upload(home_.subspan(stale.begin, stale.end - stale.begin), address_of(index) + stale.begin);
    run->second |= bit;
  }
  merge_equal_runs(range);
  require(!lost_bytes, CL_OUT_OF_RESOURCES,
          "{} bytes of a memory object were lost with their device, and are now undefined", lost_bytes);
}

bool Residence::bring_home(Range range, Holders holders) {
  for (size_t index = 1; index < copies_.size(); ++index) {
    DeviceMemory &source = *copies_[index].space;
    if (!(holders >> index & 1) || source.is_lost()) continue;
    note_move(source, range.end - range.begin);
    source.download(address_of(index) + range.begin, home_.subspan(range.begin, range.end - range.begin));
    return true;
  }
  return false;
}

void Residence::note_move(DeviceMemory &space, size_t bytes) {
  if (bytes_moved_ >= 2 * home_.size()) pin_for(space);
  bytes_moved_ += bytes;
}

void Residence::note_map(DeviceMemory &space) {
  const std::lock_guard lock(mutex_);
  if (pin_ == Pin::WhenMapped) pin_for(space);
}

void Residence::pin_for(DeviceMemory &space) {
  if (std::exchange(pin_, Pin::Never) == Pin::Never) return;
  try {
    pinned_ = space.pin(home_);
  } catch (const Error &error) {
    log("a memory object stays unpinned: {}", error.what());
  }
}

} // namespace runnel
