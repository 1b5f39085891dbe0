#include "jit/trial.h"

#include <gtest/gtest.h>

#include <functional>
#include <utility>

namespace runnel::jit {
namespace {

struct Work {
  uint64_t signature, items, nanoseconds;
};

/// Whether a challenger wins that takes this share of the holder's time, but for its first launch, which is cold.
bool wins(uint64_t percent, const std::function<Work(uint64_t launch)> &work_of) {
  Trial trial(100);
  bool is_cold = true;
  for (uint64_t launch = 0; launch < 100; ++launch) {
    const Work work = work_of(launch);
    const std::optional<Trial::Turn> turn = trial.next(work.signature, work.items);
    if (!turn) return trial.has_won();
    const uint64_t share = !turn->is_challengers ? 100 : std::exchange(is_cold, false) ? 1000 : percent;
    *turn->nanoseconds = work.nanoseconds * share / 100;
  }
  ADD_FAILURE() << "the trial never ends";
  return false;
}

void expect_fair(const std::function<Work(uint64_t launch)> &work_of) {
  for (const uint64_t percent : {20, 90}) EXPECT_TRUE(wins(percent, work_of)) << percent;
  for (const uint64_t percent : {110, 500}) EXPECT_FALSE(wins(percent, work_of)) << percent;
}

TEST(Trial, IgnoresTheColdLaunch) {
  expect_fair([](uint64_t) { return Work{1, 64, 1000}; });
}

TEST(Trial, ComparesLikeWithLikeWhereCheapAndDearLaunchesAlternate) {
  for (const uint64_t period : {2, 3, 4})
    expect_fair([&](uint64_t launch) { return Work{launch % period, 64, launch % period ? 1000U : 90'000U}; });
}

TEST(Trial, IgnoresAnInterruptedLaunch) {
  for (const uint64_t unlucky : {1, 2, 3})
    expect_fair([&](uint64_t launch) { return Work{1, 64, launch == unlucky ? 50'000U : 1000U}; });
}

TEST(Trial, ComparesWorkItemsWhereNoLaunchRepeats) {
  expect_fair([](uint64_t launch) { return Work{launch, 64U << launch % 5, 1000U << launch % 5}; });
}

TEST(Trial, AFirstLaunchFarBelowTheCostSoFarWinsAtOnce) {
  for (const uint64_t nanoseconds : {700, 800}) {
    Trial trial(103, 100'000);
    if (const std::optional<Trial::Turn> turn = trial.next(1, 10)) *turn->nanoseconds = nanoseconds;
    EXPECT_EQ(trial.next(1, 10).has_value(), nanoseconds == 800);
  }
}

TEST(BestPace, LeavesOutAColdLaunchAndOneBesideACompile) {
  jit::BestPace pace;
  EXPECT_EQ(pace.picoseconds_per_item(0), 0U);
  uint64_t total = 0;
  for (const uint64_t nanoseconds : {9000, 1000, 2000}) {
    pace.note_launch(total, 100);
    total += nanoseconds;
  }
  EXPECT_EQ(pace.picoseconds_per_item(total) / 1000, 10U);
}

TEST(Trial, EndsEvenIfNoLaunchReports) {
  Trial trial(103);
  unsigned turns = 0;
  while (turns < 200'000 && trial.next(1, 1)) ++turns;
  EXPECT_LT(turns, 200'000);
}

TEST(Trial, WaitsForAQueueThatRunsFarAhead) {
  for (const uint64_t challengers_time : {500, 2000}) {
    Trial trial(100);
    std::vector<Trial::Turn> queue;
    while (const std::optional<Trial::Turn> turn = trial.next(1, 1)) {
      queue.push_back(*turn);
      if (queue.size() < 1000) continue;
      for (const auto [is_challengers, nanoseconds] : std::exchange(queue, {}))
        if (nanoseconds) *nanoseconds = is_challengers ? challengers_time : 1000;
    }
    EXPECT_EQ(trial.has_won(), challengers_time < 1000);
  }
}

TEST(Trial, OneVeryLongDelayEndsIt) {
  Trial trial(100);
  unsigned slow_launches = 0;
  while (const std::optional<Trial::Turn> turn = trial.next(1, 1)) {
    slow_launches += turn->is_challengers;
    *turn->nanoseconds = turn->is_challengers ? 3'000'000'000 : 1'000'000'000;
  }
  EXPECT_FALSE(trial.has_won());
  EXPECT_EQ(slow_launches, 2);
}

} // namespace
} // namespace runnel::jit
