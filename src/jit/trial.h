#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

namespace runnel::jit {

/// The least that a work-item has cost in any launch of some code. A mean would count the first launch's page faults,
/// and the launches from which a compile took a core.
class BestPace {
public:
  /// Both take the time of all earlier launches.
  void note_launch(uint64_t nanoseconds, uint64_t items);
  /// 0 if unknown.
  uint64_t picoseconds_per_item(uint64_t nanoseconds) const;

private:
  uint64_t least_ = 0, before_latest_ = 0, latest_items_ = 0;
};

/// Gives real launches in turn to two variants, which compute the same, to see which is faster. It compares launches of
/// the same sizes and arguments, and only once the challenger is warm. If those never repeat, it compares the median
/// time of a work-item. All is in integers, because it runs under the host's floating-point traps.
class Trial {
public:
  struct Turn {
    bool is_challengers = false;
    /// For the launch's time, which any thread may store once it has ended. Null if the launch does not count.
    std::atomic<uint64_t> *nanoseconds = nullptr;
  };

  /// The challenger wins if it takes less than this share of the holder's time.
  /// It wins at once if a launch is well within the least that a work-item has cost so far, unless that is given as 0.
  explicit Trial(unsigned winning_percent, uint64_t picoseconds_so_far = 0)
      : winning_percent_(winning_percent), picoseconds_so_far_(picoseconds_so_far) {}

  /// Nothing once has_won() is settled. `signature` is a hash of the launch's sizes and arguments.
  std::optional<Turn> next(uint64_t signature, uint64_t items);
  /// The challenger's time as a share of the holder's, or 0 if no launches were alike.
  uint64_t percent() const;
  bool has_won() const { return *has_won_; }

private:
  struct Sample {
    uint64_t signature = 0;
    uint64_t items = 0;
    bool is_challengers = false;
    std::atomic<uint64_t> nanoseconds{0};
  };
  /// Of the holder, and then of the challenger.
  using Times = std::array<uint64_t, 2>;

  /// Over the signatures that both sides have run.
  struct Comparison {
    Times fastest{};
    uint64_t noise = 0; ///< By how much the second fastest launches were slower. Where there is none, by all.
    unsigned pairs = 0;
  };

  Comparison like_for_like() const;
  Times medians() const;
  std::optional<bool> verdict() const;

  unsigned winning_percent_;
  uint64_t picoseconds_so_far_;
  std::array<Sample, 48> samples_;
  size_t count_ = 0;
  unsigned patience_ = 100'000; ///< How many more launches may go by while it waits for results.
  std::optional<bool> has_won_;
};

} // namespace runnel::jit
