// Kernels that take their coordinates from one flat id, which an attempt or an odd layout seed lays out in rows.
#include "common/harness.h"
#include "seeds.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace runnel::test {
namespace {

constexpr const char *source = R"(
  __attribute__((noinline)) uint own_column(uint width) { return get_global_id(0) % width; }
  kernel void k(global uint *out, global uint *transposed, INDEX width, INDEX height) {
    INDEX i = get_global_id(0), plane = width * height;
    INDEX x = i % width, y = i / width % height, z = i / plane;
    uint seen[4] = {x, y, z, i - i / width * width};
    seen[i % 4] += i % plane / width + 3 * (i % plane % width) + 5 * (i / (width + 1)) + 7 * own_column(width);
    out[i] += seen[0] + 11 * seen[1] + 101 * seen[2] + 1009 * seen[3] + get_global_size(0) * get_global_size(1) +
              get_global_id(1) + 13 * get_global_linear_id() + get_work_dim();
    if (i < plane) transposed[x * height + y] = i;
  })";

TEST(FlatLaunches, KeepTheirIdsAndSizes) {
  const Session session;
  for (unsigned seed = 1; seed <= last_seed(); ++seed) {
    std::mt19937 random(seed);
    const cl_uint width = seed % 4 ? 16 + random() % 150 : 16 << random() % 4, height = 1 + random() % 50;
    const cl_uint plane = width * height, items = plane * (32 / height + 1) + (seed % 3 ? 0 : random() % plane);
    std::vector<cl_uint> expected(items + width), transposed(plane);
    for (cl_uint i = 0; i < items; ++i) {
      const cl_uint x = i % width, y = i / width % height;
      cl_uint seen[] = {x, y, i / plane, x};
      seen[i % 4] += y + 10 * x + 5 * (i / (width + 1));
      expected[i] = seen[0] + 11 * seen[1] + 101 * seen[2] + 1009 * seen[3] + items + 13 * i + 1;
      if (i < plane) transposed[x * height + y] = i;
    }
    const std::string type = std::array{"int", "uint", "long", "ulong"}[random() % 4];
    const Kernel kernel = session.kernel(source, "k", "-cl-std=CL3.0 -DINDEX=" + type);
    const Range range = random() % 2 ? Range{{items}} : Range{{items}, {1 + random() % 256}};
    const Memory out = session.zeros<cl_uint>(expected.size()), turned = session.zeros<cl_uint>(plane);
    if (type.ends_with("long"))
      session.run(kernel, range, out, turned, cl_ulong{width}, cl_ulong{height});
    else
      session.run(kernel, range, out, turned, width, height);
    SCOPED_TRACE(fmt::format("seed {}: {} items of {} in planes of {} by {}", seed, items, type, width, height));
    EXPECT_EQ(session.read<cl_uint>(out), expected);
    EXPECT_EQ(session.read<cl_uint>(turned), transposed);
  }
}

} // namespace
} // namespace runnel::test
