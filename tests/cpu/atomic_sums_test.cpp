// Atomic sums and extremes, which devices take short cuts with, against plain C++. These run on a GPU too.
#include "common/harness.h"

#include <gtest/gtest.h>

#include <limits>

namespace runnel::test {
namespace {

/// Enough for each thread to get copies of the bins.
constexpr size_t items = 1 << 19, bins = 100;

const char *const additions = R"(
  void reloading(volatile global float *at, float x) {
    union { uint u; float f; } old, next;
    do { old.f = *at; next.f = old.f + x; } while (atomic_cmpxchg((volatile global uint *)at, old.u, next.u) != old.u);
  }
  double carrying(volatile global double *at, double x) {
    ulong seen = as_ulong(*at), expected;
    do {
      expected = seen;
      seen = atom_cmpxchg((volatile global ulong *)at, expected, as_ulong(as_double(expected) - x));
    } while (seen != expected);
    return as_double(seen);
  }
)";

TEST(AtomicSums, EveryLaunchAddsToWhatIsThere) {
  const Session session;
  const Kernel kernel = session.kernel(std::string(additions) + R"(
    kernel void k(global int *counts, global long *wide, global float *weights, global double *debts) {
      int id = get_global_id(0), bin = id % 97;
      atomic_inc(counts + bin);
      if (id & 1) atomic_sub(counts + bin + 1, 3);
      atom_add(wide + bin, (long)id << 20);
      reloading(weights + bin, id & 7);
      carrying(debts + bin, id);
    })",
                                       "k");
  std::vector<cl_int> counts(bins, 5);
  std::vector<cl_long> wide(bins, -1);
  std::vector<float> weights(bins, 0.5F);
  std::vector<double> debts(bins, 2);
  const Memory a = session.buffer(counts), b = session.buffer(wide), c = session.buffer(weights),
               d = session.buffer(debts);
  for (const size_t count : {items, items, size_t{64}, items}) {
    session.run(kernel, {{count}}, a, b, c, d);
    for (int id = 0; id < static_cast<int>(count); ++id) {
      ++counts[id % 97];
      counts[id % 97 + 1] -= id % 2 * 3;
      wide[id % 97] += cl_long{id} << 20;
      weights[id % 97] += static_cast<float>(id & 7);
      debts[id % 97] -= id;
    }
  }
  EXPECT_EQ(session.read<cl_int>(a), counts);
  EXPECT_EQ(session.read<cl_long>(b), wide);
  EXPECT_EQ(session.read<float>(c), weights);
  EXPECT_EQ(session.read<double>(d), debts);
}

TEST(AtomicSums, ZerosKeepTheirSignsAndSubnormalsTheirValues) {
  const Session session;
  const Kernel kernel = session.kernel(std::string(additions) + R"(kernel void k(global float *sums, float tiny) {
    reloading(sums, 0.0f);
    reloading(sums + 1, -0.0f);
    if (get_global_id(0) % 4096 == 0) reloading(sums + 2, tiny);
  })",
                                       "k");
  const Memory sums = session.buffer(std::vector<float>(4, -0.0F));
  session.run(kernel, {{items}}, sums, std::numeric_limits<float>::denorm_min());
  EXPECT_EQ(session.read<cl_uint>(sums), (std::vector<cl_uint>{0, 0x80000000, items / 4096, 0x80000000}));
}

TEST(AtomicSums, OldValuesAreThoseOfSomeOrder) {
  const Session session;
  const Kernel kernel =
      session.kernel(std::string(additions) + R"(kernel void k(global double *next, global int *seen) {
    atomic_inc(seen + (int)carrying(next, -1));
  })",
                     "k");
  const Memory next = session.zeros<double>(1), seen = session.zeros<cl_int>(4096);
  session.run(kernel, {{4096}}, next, seen);
  EXPECT_EQ(session.read<cl_int>(seen), std::vector<cl_int>(4096, 1));
}

TEST(AtomicSums, ABufferThatIsPassedTwiceIsOne) {
  const Session session;
  const Kernel kernel =
      session.kernel(R"(kernel void k(global int *sum, volatile global int *same, global int *misses) {
    atomic_inc(sum);
    if (*same == 0) atomic_inc(misses);
  })",
                     "k");
  const Memory sum = session.zeros<cl_int>(1), misses = session.zeros<cl_int>(1);
  session.run(kernel, {{items}}, sum, sum, misses);
  EXPECT_EQ(session.read<cl_int>(sum)[0], items);
  EXPECT_EQ(session.read<cl_int>(misses)[0], 0);
}

TEST(AtomicSums, ExtremesThatChangeNothingStillGiveTheOldValue) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *cells, global int *old) {
    int id = get_global_id(0);
    old[id] = id % 2 ? atomic_max(cells + id, id - 10) : atomic_or(cells + id, id & 12);
  })",
                                       "k");
  std::vector<cl_int> cells(64, 20);
  const Memory memory = session.buffer(cells), old = session.zeros<cl_int>(64);
  session.run(kernel, {{64}}, memory, old);
  EXPECT_EQ(session.read<cl_int>(old), cells);
  for (int id = 0; id < 64; ++id) cells[id] = id % 2 ? std::max(20, id - 10) : 20 | (id & 12);
  EXPECT_EQ(session.read<cl_int>(memory), cells);
}

} // namespace
} // namespace runnel::test
