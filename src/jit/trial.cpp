#include "jit/trial.h"

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

namespace runnel::jit {
namespace {

/// The challenger's first launch meets cold caches, and groups that were chosen with no knowledge of its speed.
constexpr size_t warming_launches = 1;

} // namespace

void BestPace::note_launch(uint64_t nanoseconds, uint64_t items) {
  least_ = picoseconds_per_item(nanoseconds);
  before_latest_ = nanoseconds;
  latest_items_ = items;
}

uint64_t BestPace::picoseconds_per_item(uint64_t nanoseconds) const {
  if (!latest_items_ || nanoseconds <= before_latest_) return least_;
  const uint64_t latest = (nanoseconds - before_latest_) * 1000 / latest_items_ + 1;
  return least_ ? std::min(least_, latest) : latest;
}

Trial::Comparison Trial::like_for_like() const {
  const auto warm = std::span(samples_).first(count_).subspan(std::min(warming_launches, count_));
  Comparison sums;
  for (const Sample &first : warm) {
    if (&*std::ranges::find(warm, first.signature, &Sample::signature) != &first) continue;
    std::array<std::vector<uint64_t>, 2> sides;
    for (const Sample &sample : warm)
      if (const uint64_t time = sample.nanoseconds; time && sample.signature == first.signature)
        sides[sample.is_challengers].push_back(time);
    if (sides[0].empty() || sides[1].empty()) continue;
    sums.pairs += std::min(sides[0].size(), sides[1].size());
    for (size_t side = 0; std::vector<uint64_t> &times : sides) {
      std::ranges::sort(times);
      sums.fastest[side++] += times[0];
      sums.noise += times.size() > 1 ? times[1] - times[0] : times[0];
    }
  }
  return sums;
}

Trial::Times Trial::medians() const {
  std::array<std::vector<uint64_t>, 2> picoseconds;
  for (const Sample &sample : std::span(samples_).subspan(warming_launches))
    if (const uint64_t time = sample.nanoseconds)
      picoseconds[sample.is_challengers].push_back(time * 1000 / sample.items);
  if (picoseconds[0].empty() || picoseconds[1].empty()) return {1, 1};
  for (std::vector<uint64_t> &times : picoseconds) std::ranges::sort(times);
  return {picoseconds[0][picoseconds[0].size() / 2], picoseconds[1][picoseconds[1].size() / 2]};
}

std::optional<bool> Trial::verdict() const {
  constexpr unsigned enough_pairs = 5, fewest_pairs = 2;
  // Each turn of a much slower holder is dear, and many programs launch a kernel only a few times.
  if (const uint64_t time = samples_[0].nanoseconds;
      time && time * 1000 / samples_[0].items < picoseconds_so_far_ / 4 * 3)
    return true;
  auto [times, noise, pairs] = like_for_like();
  // No noise explains such a loss, and each further turn would cost as much.
  constexpr uint64_t long_delay = 100'000'000;
  if (pairs && times[1] > 2 * times[0] + long_delay) return false;
  const auto [faster, slower] = std::minmax(times[0], times[1]);
  // One launch may have been interrupted, but two that agree have not.
  const bool is_clear = pairs >= fewest_pairs && (slower - faster > 4 * noise || 100 * noise < faster);
  if (!is_clear && pairs < enough_pairs && count_ < samples_.size()) return std::nullopt;
  if (pairs < fewest_pairs) times = medians();
  return times[1] * 100 < times[0] * winning_percent_;
}

uint64_t Trial::percent() const {
  const Times times = like_for_like().fastest;
  return times[0] ? times[1] * 100 / times[0] : 0;
}

std::optional<Trial::Turn> Trial::next(uint64_t signature, uint64_t items) {
  if (!has_won_) has_won_ = verdict();
  if (has_won_) return std::nullopt;
  // A GPU's queue may run far ahead of its results, and a launch that fails has none.
  constexpr ptrdiff_t most_under_way = 6;
  const auto is_under_way = [](const Sample &sample) { return sample.nanoseconds == 0; };
  if (std::ranges::count_if(std::span(samples_).first(count_), is_under_way) >= most_under_way && patience_) {
    --patience_;
    return Turn{};
  }
  Sample &sample = samples_[count_];
  sample.signature = signature;
  sample.items = items;
  // Thue and Morse's order gives each side its share of launches that alternate, or that drift.
  sample.is_challengers = std::popcount(count_) % 2 == 0;
  for (const Sample &earlier : std::span(samples_).first(count_))
    if (earlier.signature == signature) sample.is_challengers = !earlier.is_challengers;
  ++count_;
  return Turn{sample.is_challengers, &sample.nanoseconds};
}

} // namespace runnel::jit
