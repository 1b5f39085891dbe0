// Groups that fill local memory from a picture or a column, against plain C++.
#include "common/harness.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace runnel::test {
namespace {

constexpr int width = 100, height = 52, side = 16, radius = 2;

struct Edges {
  const char *name, *source;
  int (*inside)(int at, int extent); ///< -1 for a zero.
};

class Halo : public testing::TestWithParam<Edges> {};

TEST_P(Halo, EveryWayToFillATileGivesTheSameWindows) {
  const char *const fills[] = {
      "for (int i = y * 16 + x; i < 400; i += 256) COPY(i / 20, i % 20);",
      "for (int r = y; r < 20; r += 16) for (int c = x; c < 20; c += 16) COPY(r, c);",
      "int i = min(x * 16 + y, 199); COPY(i / 20, i % 20); COPY(i / 20 + 10, i % 20);",
  };
  const Session session;
  for (const int channels : {1, 3}) {
    std::vector<cl_uchar> picture(size_t{width} * height * channels);
    for (size_t index = 0; index < picture.size(); ++index) picture[index] = index * 2654435761U >> 13;
    std::vector<cl_int> expected(size_t{width} * height);
    for (int index = 0; index < width * height; ++index)
      for (int cell = 0; cell < 25; ++cell) {
        const int x = GetParam().inside(index % width + cell % 5 - radius, width);
        const int y = GetParam().inside(index / width + cell / 5 - radius, height);
        for (int channel = 0; channel < channels && x >= 0 && y >= 0; ++channel)
          expected[index] += picture[(y * width + x) * channels + channel] * (cell + 1) * (channel + 1);
      }
    for (const char *fill : fills) {
      const std::string source =
          fmt::format(R"(
        int inside(int at, int extent) {{ return {}; }}
        #define COPY(r, c) {{ \
          int u = inside(left + (c), w), v = inside(top + (r), h); \
          tile[r][c] = u < 0 || v < 0 ? (uchar)0 : {}; }}
        kernel void k(global int *out, global const uchar *in, int w, int h) {{
          local {} tile[20][20];
          int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16 - 2, top = get_group_id(1) * 16 - 2;
          {}
          barrier(CLK_LOCAL_MEM_FENCE);
          int3 sum = 0;
          for (int i = 0; i < 25; i++) sum += convert_int3({}(tile[y + i / 5][x + i % 5]{})) * (i + 1);
          if (get_global_id(0) < w && get_global_id(1) < h)
            out[get_global_id(1) * w + get_global_id(0)] = sum.x + 2 * sum.y + 3 * sum.z;
        }})",
                      GetParam().source, channels == 1 ? "in[v * w + u]" : "vload3(v * w + u, in)",
                      channels == 1 ? "uchar" : "uchar3", fill, "(uchar3)", channels == 1 ? ", 0, 0" : "");
      const Memory out = session.zeros<cl_int>(expected.size());
      session.run(session.kernel(source, "k"), {{112, 64}, {side, side}}, out, session.buffer(picture), width, height);
      EXPECT_TRUE(session.read<cl_int>(out) == expected) << source;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    , Halo,
    testing::Values(Edges{"Clamped", "clamp(at, 0, extent - 1)",
                          [](int at, int n) { return std::clamp(at, 0, n - 1); }},
                    Edges{"Reflected", "at < 0 ? -at : at >= extent ? 2 * extent - at - 2 : at",
                          [](int at, int n) { return at < 0    ? -at
                                                     : at >= n ? 2 * n - at - 2
                                                               : at; }},
                    Edges{"Wrapped", "(at + extent) % extent", [](int at, int n) { return (at + n) % n; }},
                    Edges{"Zeros", "at < extent ? at : -1", [](int at, int n) { return at >= 0 && at < n ? at : -1; }}),
    [](const auto &edges) { return edges.param.name; });

TEST(KnownRuns, ARemainderOfRepeatedLoadsSurvivesALaneThatIsOff) {
  constexpr size_t items = 95;
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *out, global const int *in) {
    local int unused[95];
    int id = get_local_id(0);
    unused[id] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id * 3] = in[id & ~7] % 1425307868 + in[1];
  })",
                                       "k");
  std::vector<cl_int> in(items), expected(3 * items);
  std::iota(in.begin(), in.end(), 0);
  for (size_t id = 0; id < items; ++id) expected[id * 3] = in[id / 8 * 8] + 1;
  const Memory out = session.zeros<cl_int>(expected.size());
  session.run(kernel, {{items}, {items}}, out, session.buffer(in));
  EXPECT_EQ(session.read<cl_int>(out), expected);
}

TEST(KnownRuns, WorkItemsThatLeaveALoopOrATripStoreNoMore) {
  constexpr int items = 64, trips = 20;
  struct Case {
    const char *loop;
    bool (*stores)(int id, int trip);
  };
  const Case cases[] = {
      {"for (long i = 0; i < n; i++) { STORE; if (odd) { in[id + 100] += i; if (in[i + 200] == 3) break; } }",
       [](int id, int trip) { return id % 2 == 0 || trip <= 3; }},
      {"for (long i = 0;; i++) { if (odd && in[i + 200] < 5) continue; STORE; if (i >= n - 1) break; }",
       [](int id, int trip) { return id % 2 == 0 || trip >= 5; }},
  };
  const Session session;
  for (const Case &tried : cases) {
    const Kernel kernel = session.kernel(fmt::format(R"(
      #define STORE (out + i * 128)[id / 18 * 32 + id % 18] = 7 + i
      kernel void k(global int *out, global int *in, int n) {{
        local int shared[64];
        int id = get_local_id(0);
        shared[63 - id] = in[id + 200] & 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        int odd = !shared[id];
        {}
      }})",
                                                     tried.loop),
                                         "k");
    std::vector<cl_int> in(200 + items), expected(size_t{trips} * 128);
    std::iota(in.begin() + 200, in.end(), 0);
    for (int trip = 0; trip < trips; ++trip)
      for (int id = 0; id < items; ++id)
        if (tried.stores(id, trip)) expected[trip * 128 + id / 18 * 32 + id % 18] = 7 + trip;
    const Memory out = session.zeros<cl_int>(expected.size());
    session.run(kernel, {{items}, {items}}, out, session.buffer(in), trips);
    EXPECT_TRUE(session.read<cl_int>(out) == expected) << tried.loop;
  }
}

TEST(Columns, GroupsMayWaitInDifferentTripsOfALoop) {
  constexpr int rows = 32, columns = 16, trips = 7;
  const char *const bodies[] = {
      "if ((column + i) % 3 == 0) { t[row] = v; WAIT; v = t[31 - row] + i; WAIT; }",
      "WAIT; if ((column + i) % 3 == 0) { t[row] = v; WAIT; v = t[31 - row] + i; }",
      "for (int j = (column + i) % 3; j < n - 6; j++) { t[row] = v; WAIT; v = t[31 - row] + i + j; WAIT; } WAIT;",
      "if (!row) t[32] = column + i; WAIT; if (t[32] % 3 == 0) { t[row] = v; WAIT; v = t[31 - row] + i; } WAIT;",
  };
  std::vector<cl_int> matrix(size_t{rows} * columns);
  std::iota(matrix.begin(), matrix.end(), 0);
  std::vector<cl_int> expected = matrix;
  for (int trip = 0; trip < trips; ++trip) {
    const std::vector<cl_int> before = expected;
    for (int at = 0; at < rows * columns; ++at)
      if ((at % columns + trip) % 3 == 0) expected[at] = before[(31 - at / columns) * columns + at % columns] + trip;
  }
  const Session session;
  for (const char *body : bodies) {
    const Kernel kernel = session.kernel(fmt::format(R"(
      #define WAIT barrier(CLK_LOCAL_MEM_FENCE)
      kernel void k(global int *p, int n) {{
        local int t[33];
        int row = get_local_id(1), column = get_group_id(0), v = p[row * 16 + column];
        for (int i = 0; i < n; i++) {{ {} }}
        WAIT;
        p[row * 16 + column] = v;
      }})",
                                                     body),
                                         "k");
    const Memory memory = session.buffer(matrix);
    session.run(kernel, {{columns, rows}, {1, rows}}, memory, trips);
    EXPECT_TRUE(session.read<cl_int>(memory) == expected) << body;
  }
}

TEST(Columns, EachGroupKeepsItsOwnIdsLocalMemoryAndTrips) {
  constexpr size_t rows = 32;
  const Session session;
  for (const size_t along : {0, 1})
    for (const size_t columns : {9, 77, 512}) {
      const Kernel kernel = session.kernel(R"(kernel void k(global int *p, int used) {
        local int sums[32], total;
        int column = get_group_id(D), row = get_local_id(1 - D), pitch = get_num_groups(D);
        if (column >= used) return;
        sums[row] = p[row * pitch + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int step = 1; step < 1 << column % 6; step *= 2) {
          int before = row >= step ? sums[row - step] : 0;
          barrier(CLK_LOCAL_MEM_FENCE);
          sums[row] += before;
          barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (row == 31) total = sums[row];
        barrier(CLK_LOCAL_MEM_FENCE);
        p[row * pitch + column] = total - sums[row] + get_local_id(D) + get_local_size(D) + get_global_id(D);
      })",
                                           "k", fmt::format("-DD={}", along));
      std::vector<cl_int> matrix(rows * columns);
      std::iota(matrix.begin(), matrix.end(), 0);
      std::vector<cl_int> expected = matrix;
      const size_t used = columns - 3;
      for (size_t column = 0; column < used; ++column) {
        const auto window = [&](size_t last) {
          cl_int sum = 0;
          for (size_t back = 0; back < size_t{1} << column % 6 && back <= last; ++back)
            sum += matrix[(last - back) * columns + column];
          return sum;
        };
        for (size_t row = 0; row < rows; ++row)
          expected[row * columns + column] = window(rows - 1) - window(row) + 1 + static_cast<cl_int>(column);
      }
      const Memory memory = session.buffer(matrix);
      if (along == 0)
        session.run(kernel, {{columns, rows}, {1, rows}}, memory, static_cast<cl_int>(used));
      else
        session.run(kernel, {{rows, columns}, {rows, 1}}, memory, static_cast<cl_int>(used));
      EXPECT_EQ(session.read<cl_int>(memory), expected) << columns << " columns along " << along;
    }
}

// In a tile of known shape the divisor is a constant vector with zeros in it.
TEST(GuardedDivision, ByTheLocalIdSkipsItsZero) {
  const Session session;
  for (const size_t columns : {8, 16}) {
    const size_t rows = 64 / columns;
    const Kernel kernel = session.kernel(R"(kernel void k(global uint4 *out, global uint4 *in) {
      local uint4 tile[64];
      uint x = get_local_id(0), at = get_local_id(1) * W + x, first = get_group_id(0) * 64;
      uint4 v = in[first + at / 5 * 9 + at % 5];
      if (x) v /= (uint4)(x);
      tile[at] = v * v + v;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[first + at] = tile[63 - at] + tile[at];
    })",
                                         "k", fmt::format("-DW={}", columns));
    std::vector<cl_uint> input(2048), expected(1024);
    std::iota(input.begin(), input.end(), 1000);
    for (size_t index = 0; index < expected.size(); ++index)
      for (const size_t at : {index / 4 % 64, 63 - index / 4 % 64}) {
        const cl_uint dividend = input[index / 256 * 256 + (at / 5 * 9 + at % 5) * 4 + index % 4];
        const cl_uint quotient = dividend / std::max<cl_uint>(at % columns, 1);
        expected[index] += quotient * quotient + quotient;
      }
    const Memory output = session.buffer(std::vector<cl_uint>(expected.size()));
    session.run(kernel, {{columns * 4, rows}, {columns, rows}}, output, session.buffer(input));
    EXPECT_TRUE(session.read<cl_uint>(output) == expected) << columns;
  }
}

} // namespace
} // namespace runnel::test
