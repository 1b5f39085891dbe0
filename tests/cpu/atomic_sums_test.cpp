// Atomic sums and extremes, which devices take short cuts with, against plain C++. These run on a GPU too.
#include "common/harness.h"

#include <gtest/gtest.h>

#include <limits>
#include <thread>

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

TEST(AtomicSums, EveryWayToWriteTheLoopAddsOnceAndGivesTheOldValue) {
  const char *const loops[] = {
      R"(uint e, n, r; *(float *)&e = *p; *(float *)&n = *(float *)&e + 1;
         while ((r = CAS(e, n)) != e) { e = r; *(float *)&n = *(float *)&e + 1; }
         o = as_float(e);)",
      "o = *p; float n = o + 1; while (CAS(o, n) != as_uint(o)) o = *p, n = o + 1;",
      "o = *p; uint r; while ((r = CAS(o, o + 1)) != as_uint(o)) o = as_float(r);",
      "do o = as_float(atomic_add((volatile global uint *)p, 0)); while (CAS(o, o + 1) != as_uint(o));",
      R"(float r = *p;
         o = r, r = as_float(CAS(o, o + 1));
         if (r != o) o = r, r = as_float(CAS(o, o + 1));
         while (r != o) o = r, r = as_float(CAS(o, o + 1));)",
      "float r = *p; do o = r, r = as_float(CAS(o, o + 1)); while (r != o);",
      "o = *p; float n = o + 1; uint r; while ((r = CAS(o, n)) != as_uint(o)) o = as_float(r), n = 2 * o - o + 1;",
      "float x = 1; while ((x = atomic_xchg(p, (o = atomic_xchg(p, 0.0f)) + x)) != 0);",
  };
  const Session session;
  for (const std::string loop : loops) {
    const Kernel kernel = session.kernel(R"(
      #define CAS(expected, desired) atomic_cmpxchg((volatile global uint *)p, as_uint(expected), as_uint(desired))
      kernel void k(volatile global float *p, global int *seen) { float o; )" +
                                             loop + " atomic_inc(seen + (int)o); }",
                                         "k");
    const Memory next = session.zeros<float>(1), seen = session.zeros<cl_int>(4096);
    session.run(kernel, {{4096}}, next, seen);
    EXPECT_EQ(session.read<cl_int>(seen), std::vector<cl_int>(4096, 1)) << loop;
  }
}

TEST(AtomicSums, AGuessThatIsReadBeforeTheExchangeKeepsItsValue) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(volatile global uint *cells, global uint *guesses) {
    volatile global uint *p = cells + get_global_id(0);
    uint old, next = *p;
    do old = next, next = *p; while (atomic_cmpxchg(p, old, old + 5) != old);
    guesses[get_global_id(0)] = next;
  })",
                                       "k");
  const Memory cells = session.buffer(std::vector<cl_uint>(64, 7)), guesses = session.zeros<cl_uint>(64);
  session.run(kernel, {{64}}, cells, guesses);
  EXPECT_EQ(session.read<cl_uint>(cells), std::vector<cl_uint>(64, 12));
  EXPECT_EQ(session.read<cl_uint>(guesses), std::vector<cl_uint>(64, 7));
}

TEST(AtomicSums, LargeSumsAreAddedUpInSlices) {
  constexpr size_t many_bins = 20'011;
  const Session session;
  const Kernel kernel =
      session.kernel(std::string(additions) + R"(kernel void k(global int *counts, global float *weights) {
    uint id = get_global_id(0);
    atomic_add(counts + id % 20011, 3);
    reloading(weights + id * 7 % 20011, 0.5f);
  })",
                     "k");
  const Memory counts = session.zeros<cl_int>(many_bins), weights = session.zeros<float>(many_bins);
  for (int launch = 0; launch < 4; ++launch) session.run(kernel, {{many_bins * 64}}, counts, weights);
  EXPECT_EQ(session.read<cl_int>(counts), std::vector<cl_int>(many_bins, 4 * 64 * 3));
  EXPECT_EQ(session.read<float>(weights), std::vector<float>(many_bins, 4 * 64 * 0.5F));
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

TEST(AtomicSums, ScatteredExtremesMeetInOneVector) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *least, global uint *bits, global int *firsts) {
    uint id = get_global_id(0), hash = id * 2654435761u, bin = (hash >> 7) % 97;
    if (id % 5) atomic_min(least + bin, hash);
    uint bit = 1u << (hash >> 27);
    if (!(atomic_or(bits + bin, bit) & bit)) atomic_inc(firsts);
  })",
                                       "k");
  std::vector<cl_uint> least(bins, ~0U), bits(bins);
  const Memory a = session.buffer(least), b = session.buffer(bits), firsts = session.zeros<cl_int>(1);
  session.run(kernel, {{3001}}, a, b, firsts);
  int distinct = 0;
  for (cl_uint id = 0; id < 3001; ++id) {
    const cl_uint hash = id * 2654435761U, bin = (hash >> 7) % 97, bit = 1U << (hash >> 27);
    if (id % 5) least[bin] = std::min(least[bin], hash);
    distinct += !(std::exchange(bits[bin], bits[bin] | bit) & bit);
  }
  EXPECT_EQ(session.read<cl_uint>(a), least);
  EXPECT_EQ(session.read<cl_uint>(b), bits);
  EXPECT_EQ(session.read<cl_int>(firsts)[0], distinct);
}

/// A launch that finds itself alone drops its locks, and one on another queue may start at any time.
TEST(AtomicSums, QueuesThatShareABufferLoseNoUpdate) {
  constexpr cl_uint launches = 150, each = 1 << 15;
  const Session session;
  const Program program = session.build(R"(kernel void k(global uint *next, global uint *sink) {
    if (atomic_inc(next + get_global_id(0) % 3) == UINT_MAX) *sink = 1;
  })");
  const Memory next = session.zeros<cl_uint>(3), sink = session.zeros<cl_uint>(1);
  const auto submit = [&](size_t count) {
    const Queue queue(create(clCreateCommandQueueWithProperties, session.context, session.device, nullptr));
    const Kernel kernel(create(clCreateKernel, program, "k"));
    set_arguments(kernel, next, sink);
    for (cl_uint launch = 0; launch < launches; ++launch) {
      EXPECT_EQ(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr), CL_SUCCESS);
      EXPECT_EQ(clFinish(queue), CL_SUCCESS);
      if (count < each) std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  };
  {
    const std::jthread large(submit, 3 * each), small(submit, 3 * 64);
  }
  EXPECT_EQ(session.read<cl_uint>(next), std::vector<cl_uint>(3, launches * (each + 64)));
}

/// Such a launch has copies of its counts on all threads, and none when it runs on one.
TEST(AtomicSums, CountsBesideARetryLoopLoseNoUpdate) {
  constexpr cl_uint launches = 40, bins = 16, each = 1 << 12;
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *counts, volatile global uint *products) {
    uint bin = get_global_id(0) % 16, seen;
    do seen = products[bin]; while (atomic_cmpxchg(products + bin, seen, seen * 3 + 1) != seen);
    atomic_inc(counts + bin);
  })",
                                       "k");
  const Memory counts = session.zeros<cl_uint>(bins), products = session.zeros<cl_uint>(bins);
  for (cl_uint launch = 0; launch < launches; ++launch) session.run(kernel, {{size_t{bins} * each}}, counts, products);
  cl_uint product = 0;
  for (cl_uint step = 0; step < launches * each; ++step) product = product * 3 + 1;
  EXPECT_EQ(session.read<cl_uint>(counts), std::vector(bins, launches * each));
  EXPECT_EQ(session.read<cl_uint>(products), std::vector(bins, product));
}

/// One thread cannot keep up with all of them here, and so hands the rest of the launch over.
TEST(AtomicSums, EveryGroupRunsOnceWhereAtomicsAreRare) {
  constexpr cl_uint launches = 30, count = 1 << 14;
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *visits, global uint *found) {
    uint x = get_global_id(0);
    for (int i = 0; i < 500; i++) x = x * 5 + (x >> 3);
    if (x == 12345) atomic_inc(found);
    visits[get_global_id(0)]++;
  })",
                                       "k");
  const Memory visits = session.zeros<cl_uint>(count), found = session.zeros<cl_uint>(1);
  for (cl_uint launch = 0; launch < launches; ++launch) session.run(kernel, {{count}}, visits, found);
  EXPECT_EQ(session.read<cl_uint>(visits), std::vector<cl_uint>(count, launches));
}

} // namespace
} // namespace runnel::test
