// Reads and writes at seeded indices that shifts and masks make of the ids. The host evaluates the same expressions.
#include "cliff.h"
#include "seeds.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <random>

namespace runnel::test {
namespace {

constexpr int trips = 3;

struct Ids {
  int x, y, linear, group, trip;
};

struct Index {
  std::string text;
  std::function<int(const Ids &)> value;
};

Index random_index(std::mt19937 &random, int depth) {
  const auto one_of = [&](std::initializer_list<int> choices) { return choices.begin()[random() % choices.size()]; };
  if (depth == 0) {
    const Index leaves[] = {{"x", &Ids::x},
                            {"y", &Ids::y},
                            {"l", &Ids::linear},
                            {"(g * 64 + l)", [](const Ids &ids) { return ids.group * 64 + ids.linear; }},
                            {"walk", [](const Ids &ids) { return ids.linear / 4 + ids.trip * 8; }},
                            {"(l + t * 16)", [](const Ids &ids) { return ids.linear + ids.trip * 16; }},
                            {"t", &Ids::trip}};
    return leaves[random() % std::size(leaves)];
  }
  const Index left = random_index(random, depth - 1), other = random_index(random, static_cast<int>(random() % depth));
  const auto with = [&](const char *form, const Index &right, int (*operation)(int, int)) {
    return Index{fmt::format(fmt::runtime(form), left.text, right.text),
                 [=](const Ids &ids) { return operation(left.value(ids), right.value(ids)); }};
  };
  const auto constant = [&](std::initializer_list<int> choices) {
    const int number = one_of(choices);
    return Index{std::to_string(number), [=](const Ids &) { return number; }};
  };
  switch (random() % 14) {
  case 0: return with("({} + {})", other, [](int a, int b) { return a + b; });
  case 1: return with("({} - {})", other, [](int a, int b) { return a - b; });
  case 2: return with("({} ^ {})", other, [](int a, int b) { return a ^ b; });
  case 3: return with("({} + {})", constant({-17, -3, 1, 8, 120}), [](int a, int b) { return a + b; });
  case 4: return with("({} * {})", constant({-1, 2, 3, 4, 17}), [](int a, int b) { return a * b; });
  case 5: return with("({} & {})", constant({1, 3, 12, 31, -2, -8, 0x55}), [](int a, int b) { return a & b; });
  case 6: return with("({} | {})", constant({1, 6, 32}), [](int a, int b) { return a | b; });
  case 7: return with("({} ^ {})", constant({1, 5, 8, 16, -1}), [](int a, int b) { return a ^ b; });
  case 8: return with("({} >> {})", constant({1, 2, 3, 5}), [](int a, int b) { return a >> b; });
  case 9: return with("({} / {})", constant({2, 3, 4, 8}), [](int a, int b) { return a / b; });
  case 10: return with("({} % {})", constant({2, 3, 4, 32}), [](int a, int b) { return a % b; });
  case 11: return with("min({}, {})", constant({2, 9}), [](int a, int b) { return std::min(a, b); });
  case 12: return with("((uchar){} + {})", other, [](int a, int b) { return (a & 255) + b; });
  default: return with("((char){} + {})", other, [](int a, int b) { return static_cast<int8_t>(a) + b; });
  }
}

template <class Element> void check_index(const char *type, unsigned seed) {
  constexpr std::array<size_t, 2> shapes[] = {{64, 1}, {8, 8}, {16, 2}, {4, 12}, {24, 1}, {16, 1}, {2, 3}};
  std::mt19937 random(seed);
  const auto [width, height] = shapes[random() % std::size(shapes)];
  const Index index = random_index(random, 1 + static_cast<int>(random() % 4));
  const Index guards[] = {{"1", [](const Ids &) { return 1; }},
                          {"1", [](const Ids &) { return 1; }},
                          {"l > 2", [](const Ids &ids) { return ids.linear > 2; }},
                          {"(l + g) % 5 < 2", [](const Ids &ids) { return (ids.linear + ids.group) % 5 < 2; }}};
  const Index &guard = guards[random() % std::size(guards)];
  const int fields = 1 + static_cast<int>(random() % 2), groups = 3, items = static_cast<int>(width * height);

  std::vector<std::pair<int, int>> visits; // The work-item, and the element.
  for (int item = 0; item < groups * items; ++item)
    for (int trip = 0, linear = item % items, row = static_cast<int>(width); trip < trips; ++trip)
      if (const Ids ids{linear % row, linear / row, linear, item / items, trip}; guard.value(ids))
        for (int field = 0; field < fields; ++field) visits.emplace_back(item, index.value(ids) * fields + field);
  const auto [lowest, highest] = std::ranges::minmax(visits, {}, &std::pair<int, int>::second);
  std::vector<Element> in(highest.second - lowest.second + 1), marked(in.size());
  std::ranges::generate(in, [&] { return random() % 100; });
  std::vector<cl_uint> sums(static_cast<size_t>(groups) * items);
  for (const auto &[item, element] : visits) {
    sums[item] = sums[item] * 7 + static_cast<cl_uint>(in[element - lowest.second]);
    marked[element - lowest.second] = 1 + (element & 63);
  }

  const std::string source = fmt::format(R"(
    kernel void k(global uint *sums, global const {0} *in, global {0} *marks, int trips) {{
      int x = get_local_id(0), y = get_local_id(1), l = y * {1} + x, g = get_group_id(0), walk = l / 4;
      uint sum = 0;
      #pragma nounroll
      for (int t = 0; t < trips; t++, walk += 8)
        if ({2}) {{
          int at = {3} * {4};
          for (int f = 0; f < {4}; f++) sum = sum * 7 + (uint)in[at + f - ({5})];
          for (int f = 0; f < {4}; f++) marks[at + f - ({5})] = 1 + (at + f & 63);
        }}
      sums[g * {6} + l] = sum;
    }})",
                                         type, width, guard.text, index.text, fields, lowest.second, items);
  const Session session;
  const Cliff read(session, in.data(), in.size() * sizeof(Element));
  const Cliff marks(session, std::vector<Element>(in.size()).data(), in.size() * sizeof(Element));
  const Memory out = session.zeros<cl_uint>(sums.size());
  session.run(session.kernel(source, "k"), {{width * groups, height}, {width, height}}, out, read.memory, marks.memory,
              trips);
  EXPECT_TRUE(session.read<cl_uint>(out) == sums) << "seed " << seed << source;
  EXPECT_TRUE(session.read<Element>(marks.memory) == marked) << "seed " << seed << source;
}

TEST(IndexPatterns, ReachJustTheirElements) {
  for (unsigned seed = 1; seed <= last_seed(); ++seed) {
    check_index<cl_uchar>("uchar", 4 * seed);
    check_index<cl_short>("short", 4 * seed + 1);
    check_index<cl_float>("float", 4 * seed + 2);
    check_index<cl_double>("double", 4 * seed + 3);
  }
}

template <class Element> void check_transposition(const char *type, unsigned seed) {
  std::mt19937 random(seed);
  const size_t fields = 1 + random() % 4, width = 16 * (1 + random() % 3), height = 4 * (1 + random() % 9);
  const bool stores_across = random() % 2;
  const std::string source =
      fmt::format(R"(
    kernel void k(global {0} *out, global const {0} *in, int width, int height) {{
      int x = get_global_id(0), y = get_global_id(1), along = (y * width + x) * {1}, across = (x * height + y) * {1};
      {0} record[{1}];
      for (int f = 0; f < {1}; f++) record[f] = in[{2} + f];
      for (int f = 0; f < {1}; f++) out[{3} + f] = record[f] + f;
    }})",
                  type, fields, stores_across ? "along" : "across", stores_across ? "across" : "along");
  std::vector<Element> in(width * height * fields), expected(in.size());
  std::ranges::generate(in, [&] { return random() % 100; });
  for (size_t along = 0; along < in.size(); ++along) {
    const size_t field = along % fields, x = along / fields % width, y = along / fields / width;
    const size_t across = (x * height + y) * fields + field;
    expected[stores_across ? across : along] = in[stores_across ? along : across] + field;
  }
  const Session session;
  const Cliff from(session, in.data(), in.size() * sizeof(Element)),
      to(session, in.data(), in.size() * sizeof(Element));
  const Range range{{width, height}, random() % 2 ? std::vector<size_t>{16, height} : std::vector<size_t>{}};
  session.run(session.kernel(source, "k"), range, to.memory, from.memory, static_cast<cl_int>(width),
              static_cast<cl_int>(height));
  EXPECT_TRUE(session.read<Element>(to.memory) == expected) << "seed " << seed << source;
}

TEST(IndexPatterns, OfTranspositions) {
  for (unsigned seed = 1; seed <= last_seed() / 2; ++seed) {
    check_transposition<cl_uchar>("uchar", 4 * seed);
    check_transposition<cl_short>("short", 4 * seed + 1);
    check_transposition<cl_float>("float", 4 * seed + 2);
    check_transposition<cl_double>("double", 4 * seed + 3);
  }
}

} // namespace
} // namespace runnel::test
