#include "streams.h"

#include <random>

namespace runnel::test {
namespace {

using Extents = std::vector<unsigned>;

/// Hashes each block in row-major order.
std::vector<unsigned> joined(const std::vector<Text> &letters, Extents from, Extents to) {
  from.resize(4, 1), to.resize(4, 1);
  std::vector<unsigned> texts(2 * to[0] * to[1] * to[2] * to[3]);
  for (size_t i = 1; i < texts.size(); i += 2) texts[i] = 1;
  for (size_t i = 0; i < letters.size(); ++i) {
    size_t block = 0, rest = i, pitch = 1;
    for (unsigned axis = 0; axis < 4; pitch *= to[axis], rest /= from[axis++])
      block += rest % from[axis] / (from[axis] / to[axis]) * pitch;
    texts[2 * block] = texts[2 * block] * letters[i].power + letters[i].hash;
    texts[2 * block + 1] *= letters[i].power;
  }
  return texts;
}

void expect_order(const Extents &from, const Extents &to, std::mt19937 &random) {
  SCOPED_TRACE(testing::PrintToString(from) + " into " + testing::PrintToString(to));
  const auto input = empty<Text>(from), target = empty<Text>(to);
  std::vector<Text> letters(count_of(input));
  for (Text &letter : letters) letter = {static_cast<uint>(random()), 1000003};
  input.read(letters.data());
  join(input, target);
  EXPECT_EQ(parts<unsigned>(target), joined(letters, from, to));
  Text whole = {};
  join(input, whole);
  EXPECT_EQ(whole.hash, joined(letters, from, {})[0]);
}

TEST(Reductions, KeepOrderInAnyDividingShape) {
  std::mt19937 random(8);
  for (int round = 0; round < 120; ++round) {
    Extents from, to;
    for (int rank = 1 + round % 4, axis = 0; axis < rank; ++axis) {
      to.push_back(1 + random() % 3);
      from.push_back(to.back() * (1 + random() % (rank > 2 ? 3 : 40)));
    }
    expect_order(from, to, random);
  }
}

TEST(Reductions, KeepOrderInLargeStreams) {
  std::mt19937 random(9);
  const std::pair<Extents, Extents> shapes[] = {
      {{65536}, {16}},        {{100'003}, {1}},       {{60'000}, {20'000}},       {{300, 200}, {1, 200}},
      {{300, 200}, {300, 1}}, {{256, 256}, {64, 64}}, {{17, 70'001}, {1, 70'001}}};
  for (const auto &[from, to] : shapes) expect_order(from, to, random);
}

TEST(Reductions, OnlyThoseThatCommuteMayGoByColumns) {
  std::mt19937 random(10);
  for (const unsigned block : {1u << 16, 1'000'000u, 70'001u}) {
    std::vector<uint> values(2 * block);
    std::ranges::generate(values, std::ref(random));
    const auto input = stream_of(values), halves = empty<uint>({2});
    wrapping_sum(input, halves);
    const auto middle = values.begin() + block;
    EXPECT_EQ(parts<uint>(halves),
              (std::vector{std::reduce(values.begin(), middle), std::reduce(middle, values.end())}));
    last(input, halves);
    EXPECT_EQ(parts<uint>(halves), (std::vector{middle[-1], values.back()}));
  }
}

TEST(Reductions, IgnoreTheOldValueAndLeaveTheInput) {
  const auto input = stream_of<float4>({{-5, -1, -9, 2}, {-3, -2, -8, 1}});
  for (int round = 0; round < 1000; ++round) {
    float4 best(100, 100, 100, 100);
    top(best, input);
    ASSERT_EQ((Floats{best.x, best.y, best.z, best.w}), (Floats{-3, -1, -8, 2}));
  }
  EXPECT_EQ(parts(input), (Floats{-5, -1, -9, 2, -3, -2, -8, 1}));
}

TEST(Reductions, ALowerRankFoldsTheFastestAxes) {
  const auto rows = empty({2});
  sum(counting({3, 2}), rows);
  EXPECT_EQ(parts(rows), (Floats{3, 12}));
  sum(counting({4, 1}), rows);
  EXPECT_EQ(parts(rows), (Floats{1, 5}));
  sum(counting({1, 2}), rows);
  EXPECT_EQ(parts(rows), (Floats{0, 1}));
}

TEST(Reductions, WorkOnViews) {
  const auto grid = counting({4, 4});
  sum(grid.domain(int2(1, 1), int2(3, 3)), grid.domain(int2(0, 0), int2(1, 2)));
  EXPECT_EQ(parts(grid.domain(int2(0, 0), int2(2, 2))), (Floats{11, 1, 19, 5}));
}

TEST(Reductions, TakeConstantsAndGathersAsInTheOldDialect) {
  int total = 0;
  scaled_sum(counting<int>({100}), 2, single(5), total);
  EXPECT_EQ(total, 4950 + 99 * 10);
}

TEST(Reductions, AShapeThatDoesNotDivideLeavesTheTarget) {
  const auto target = counting({4, 1});
  expect_error(target, BR_ERROR_INVALID_PARAMATER, "cannot reduce <2, 6> into <1, 4>",
               [&] { sum(counting({6, 2}), target); });
  expect_error(target, BR_ERROR_INVALID_PARAMATER, "more dimensions", [&] { sum(counting({8}), target); });
  EXPECT_EQ(parts(target), (Floats{0, 1, 2, 3}));
}

} // namespace
} // namespace runnel::test
