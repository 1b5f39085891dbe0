// Loops over seeded windows whose bounds are clamped at a row's ends, against the same loops on the host.
#include "cliff.h"
#include "seeds.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace runnel::test {
namespace {

struct Bound {
  const char *text;
  int (*value)(int x, int r, int n);
};

// Some are not what a filter would want: they reach past the usual window, or leave it empty.
constexpr Bound starts[] = {{"max(x - r, 0)", [](int x, int r, int) { return std::max(x - r, 0); }},
                            {"(x < r ? 0 : x - r)", [](int x, int r, int) { return x < r ? 0 : x - r; }},
                            {"(x < r ? x / 2 : x - r)", [](int x, int r, int) { return x < r ? x / 2 : x - r; }},
                            {"(x < r + 2 ? 0 : x - r)", [](int x, int r, int) { return x < r + 2 ? 0 : x - r; }},
                            {"clamp(x - r, 0, n - 1)", [](int x, int r, int n) { return std::clamp(x - r, 0, n - 1); }},
                            {"clamp(x - r, 0, 20)", [](int x, int r, int) { return std::clamp(x - r, 0, 20); }},
                            {"(int)sub_sat((uint)x, (uint)r)", [](int x, int r, int) { return std::max(x - r, 0); }},
                            {"max(r - x, 0)", [](int x, int r, int) { return std::max(r - x, 0); }},
                            {"(x - min(x, r))", [](int x, int r, int) { return x - std::min(x, r); }}};
constexpr Bound ends[] = {
    {"min(x + r, n - 1)", [](int x, int r, int n) { return std::min(x + r, n - 1); }},
    {"(x + r >= n ? n - 1 : x + r)", [](int x, int r, int n) { return std::min(x + r, n - 1); }},
    {"(x + r >= n - 3 ? n - 1 : x + r)", [](int x, int r, int n) { return x + r >= n - 3 ? n - 1 : x + r; }},
    {"x", [](int x, int, int) { return x; }},
    {"min(2 * r, n - 1 - x)", [](int x, int r, int n) { return std::min(2 * r, n - 1 - x); }},
    {"(int)min((uint)(x - 2), (uint)r)", [](int x, int r, int) { return x < 2 ? r : std::min(x - 2, r); }},
    {"min(x - 1, 30)", [](int x, int, int) { return std::min(x - 1, 30); }}};

void check_window(unsigned seed) {
  std::mt19937 random(seed);
  const Bound &start = starts[random() % std::size(starts)], &end = ends[random() % std::size(ends)];
  const int r = 1 + static_cast<int>(random() % 9), n = 40 + static_cast<int>(random() % 60);
  const bool runs_down = random() % 3 == 0;
  const char *const loops[] = {"for ({0} j = {1}; j <= {2}; j++)", "for ({0} j = {1}, e = {2} + 1; j < e; ++j)",
                               "for ({0} j = {2}; j >= {1}; j--)"};
  const char *type = random() % 2 ? "int" : "long";
  const std::string source = fmt::format(
      R"(
    kernel void k(global uint *out, global const uint *in, int r, int n) {{
      int x = get_global_id(0), last = -1;
      if (x >= n) return;
      uint sum = x, before = 0;
      {} {{
        before = sum;
        sum = sum * 3 + in[j];
        if (in[j] & 1) out[n + x] += j;
        last = j;
      }}
      out[x] = sum + before * 5 + last;
    }})",
      fmt::format(fmt::runtime(loops[runs_down ? 2 : random() % 2]), type, start.text, end.text));

  std::vector<cl_uint> in(n), expected(2 * in.size());
  std::ranges::generate(in, [&] { return random() % 1000; });
  for (int x = 0; x < n; ++x) {
    const int low = start.value(x, r, n), high = end.value(x, r, n);
    cl_uint sum = x, before = 0, last = -1;
    for (int trip = 0; trip <= high - low; ++trip) {
      last = runs_down ? high - trip : low + trip;
      before = std::exchange(sum, sum * 3 + in[last]);
      if (in[last] & 1) expected[n + x] += last;
    }
    expected[x] = sum + before * 5 + last;
  }
  const Session session;
  const Cliff row(session, in.data(), in.size() * sizeof(cl_uint));
  const Memory out = session.zeros<cl_uint>(expected.size());
  session.run(session.kernel(source, "k"), {{128}}, out, row.memory, r, n);
  EXPECT_TRUE(session.read<cl_uint>(out) == expected) << "seed " << seed << ", r " << r << ", n " << n << source;
}

TEST(WindowLoops, MakeJustTheirOwnTrips) {
  for (unsigned seed = 1; seed <= 2 * last_seed(); ++seed) check_window(seed);
}

TEST(WindowLoops, ABoundMayBeASumOfManyMaxima) {
  constexpr int terms = 5, operands = 12, items = 256;
  std::string start = "0";
  for (int term = 0; term < terms; ++term) {
    std::string greatest = "0";
    for (int k = 0; k < operands; ++k)
      greatest = fmt::format("max({}, (i * {} & {}) - {})", greatest, 2 * k + 1 + 30 * term, 1023 - k, k);
    start += " + " + greatest;
  }
  const std::string source = "kernel void k(global int *out) { int i = get_global_id(0), sum = 0, start = " + start +
                             "; for (int j = start; j <= min(start + 6, 4800); j++) sum ^= j * j; out[i] = sum; }";
  std::vector<cl_int> expected(items);
  for (int i = 0; i < items; ++i) {
    int first = 0;
    for (int term = 0; term < terms; ++term) {
      int greatest = 0;
      for (int k = 0; k < operands; ++k) greatest = std::max(greatest, (i * (2 * k + 1 + 30 * term) & (1023 - k)) - k);
      first += greatest;
    }
    for (int j = first; j <= std::min(first + 6, 4800); ++j) expected[i] ^= j * j;
  }
  const Session session;
  const Memory out = session.zeros<cl_int>(items);
  session.run(session.kernel(source, "k"), {{items}}, out);
  EXPECT_EQ(session.read<cl_int>(out), expected);
}

} // namespace
} // namespace runnel::test
