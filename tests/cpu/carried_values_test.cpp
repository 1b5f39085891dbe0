// Values that cross barriers, and that runs of neighbouring work-items share or nearly share.
#include "common/harness.h"
#include "seeds.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace runnel::test {
namespace {

TEST(CarriedValues, KeepEachWorkItemsOwnWhereverARunOfEqualOnesEnds) {
  constexpr cl_uint trips = 5, groups = 3, table = 512;
  const Session session;
  std::vector<cl_uint> in(table);
  for (unsigned seed = 1; seed <= last_seed(); ++seed) {
    std::mt19937 random(seed);
    const auto pick = [&](std::initializer_list<cl_uint> choices) {
      return choices.begin()[random() % choices.size()];
    };
    const cl_uint width = pick({4, 8, 12, 16, 48, 64}), height = pick({1, 2, 3}), run = pick({2, 4, 8, 16, 32, 24});
    const cl_uint shift = pick({0, 0, 0, 3}), step = pick({1, 1, 2});
    for (cl_uint &entry : in) entry = random() % table;
    const std::string source = fmt::format(R"(kernel void k(global uint *out, global const uint *in, uint trips) {{
        uint x = get_local_id(0), warp = (x + {0}) / {1} + 7 * get_local_id(1), at = in[warp], sum = 0;
        float place = in[warp + 1] + x * {2};
        for (uint trip = 0; trip < trips; trip++) {{
          barrier(CLK_LOCAL_MEM_FENCE);
          sum += in[(at + x) % {3}] + in[(uint)place % {3}];
          if (at % 2) at = in[at]; else at = (at + warp) % {3}, place += trip;
        }}
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum + at;
      }})",
                                           shift, run, step, table);
    std::vector<cl_uint> expected;
    for (cl_uint y = 0; y < height; ++y)
      for (cl_uint id = 0; id < groups * width; ++id) {
        const cl_uint x = id % width, warp = (x + shift) / run + 7 * y;
        cl_uint at = in[warp], sum = 0, place = in[warp + 1] + x * step;
        for (cl_uint trip = 0; trip < trips; ++trip) {
          sum += in[(at + x) % table] + in[place % table];
          place += at % 2 ? 0 : trip;
          at = at % 2 ? in[at] : (at + warp) % table;
        }
        expected.push_back(sum + at);
      }
    const Memory out = session.zeros<cl_uint>(expected.size());
    session.run(session.kernel(source, "k"), {{size_t{groups} * width, height}, {width, height}}, out,
                session.buffer(in), trips);
    EXPECT_EQ(session.read<cl_uint>(out), expected) << "seed " << seed << '\n' << source;
  }
}

} // namespace
} // namespace runnel::test
