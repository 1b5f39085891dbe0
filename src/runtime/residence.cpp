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

bool Residence::has_copy_in(DeviceMemory &space) {
  const std::lock_guard lock(mutex_);
  return copies_[index_of(&space)].allocation != nullptr;
}

bool Residence::is_untouched() {
  const std::lock_guard lock(mutex_);
  return claims_ == 0;
}

void Residence::await_delivery() {
  const std::lock_guard lock(mutex_);
  delivery_.reset();
}

bool Residence::is_current_in(DeviceMemory *space, Range range) {
  const std::lock_guard lock(mutex_);
  delivery_.reset();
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

std::optional<Residence::Revision> Residence::claim(DeviceMemory *space, Range range, bool with_home) {
  const std::lock_guard lock(mutex_);
  const Holders bit = Holders{1} << index_of(space), holders = with_home ? bit | host_bit : bit;
  ++claims_;
  const auto around = std::prev(runs_.upper_bound(range.begin));
  if (!range.size() || (around->second == holders && std::next(around)->first >= range.end)) return std::nullopt;
  const auto first = split_at(range.begin), end = split_at(range.end);
  Revision undoing{range, {first, end}, claims_};
  // The command may have written some of the bytes before it failed.
  for (auto &[begin, earlier] : undoing.runs)
    if (earlier != bit) earlier &= ~bit;
  first->second = holders;
  runs_.erase(std::next(first), end);
  merge_equal_runs(range);
  return undoing;
}

std::optional<Residence::Revision> Residence::homecoming(DeviceMemory &space, Range range) {
  const std::lock_guard lock(mutex_);
  delivery_.reset();
  const Holders bit = Holders{1} << index_of(&space);
  Revision revision{range, {}, claims_};
  for (auto run = std::prev(runs_.upper_bound(range.begin)); run->first < range.end; ++run) {
    if ((run->second & (bit | host_bit)) != bit) return std::nullopt;
    revision.runs.emplace_back(std::max(run->first, range.begin), run->second | host_bit);
  }
  return revision;
}

void Residence::revise(const Revision &revision) noexcept try {
  const std::lock_guard lock(mutex_);
  if (revision.claims != claims_) return;
  Runs fresh(revision.runs.begin(), revision.runs.end());
  const auto first = split_at(revision.range.begin), end = split_at(revision.range.end);
  runs_.erase(first, end);
  runs_.merge(fresh);
  merge_equal_runs(revision.range);
} catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): nothing has changed.
}

void Residence::fetch(DeviceMemory *space, Range range, Stream *ahead_of) {
  const std::lock_guard lock(mutex_);
  delivery_.reset();
  const size_t index = index_of(space);
  const Holders bit = Holders{1} << index;
  size_t lost_bytes = 0;
  for (auto run = split_at(range.begin), end = split_at(range.end); run != end; ++run) {
    if (run->second & bit) continue;
    const Range stale{run->first, std::next(run)->first};
    if (!(run->second & host_bit) && !bring_home(stale, run->second)) {
      // One command fails, and the object is then of use again.
      run->second = everywhere;
      lost_bytes += stale.size();
      continue;
    }
    run->second |= host_bit;
    if (space) upload(index, stale, ahead_of);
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
    note_move(source, range.size());
    source.download(address_of(index) + range.begin, home_.subspan(range.begin, range.size()));
    return true;
  }
  return false;
}

void Residence::upload(size_t index, Range range, Stream *ahead_of) {
  DeviceMemory &space = *copies_[index].space;
  note_move(space, range.size());
  const std::span<const std::byte> from = home_.subspan(range.begin, range.size());
  std::byte *const to = address_of(index) + range.begin;
  if (std::unique_ptr<Delivery> delivery = ahead_of ? ahead_of->send_ahead(from, to) : nullptr)
    delivery_ = std::move(delivery);
  else
    space.upload(from, to);
}

void Residence::note_move(DeviceMemory &space, size_t bytes) {
  constexpr size_t least_to_repay = size_t{2} << 20;
  if (bytes_moved_ >= std::max(2 * home_.size(), least_to_repay)) pin_for(space);
  bytes_moved_ += bytes;
}

void Residence::note_copy(DeviceMemory &space, Range range) {
  const std::lock_guard lock(mutex_);
  note_move(space, range.size());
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
