// Results of code that the vectoriser treats specially, against plain C++.
#include "cliff.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <random>
#include <sys/mman.h>

namespace runnel::test {
namespace {

TEST(VectorCode, ALoneLaneAtAGroupsEdgeStoresOnlyItsOwnByte) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uchar *out, global const int *in) {
    out[get_group_id(0) * 64 + get_local_id(0)] = in[get_local_id(0)];
  })",
                                       "k");
  const Memory out = session.zeros<cl_uchar>(64), in = session.buffer(std::vector<cl_int>(64, 0x01020304));
  session.run(kernel, {{33}, {33}}, out, in);
  std::vector<cl_uchar> expected(33, 4);
  expected.resize(64);
  EXPECT_EQ(session.read<cl_uchar>(out), expected);
}

TEST(VectorCode, AProductOfOddSizesSeesEachLaunchsAndEachPlanesOwnData) {
  constexpr size_t width = 531, height = 37, depth = 300, planes = 2;
  const Session session;
  const Kernel kernel =
      session.kernel(R"(kernel void k(global uint *c, global const uint *a, global const uint *b, int top) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (y < top) return;
    uint sum = 0;
    for (int k = 0; k < 300; k++) sum += a[y * 300 + k] * b[(z * 300 + k) * 531 + x];
    c[(z * 37 + y) * 531 + x] = sum;
  })",
                     "k");
  std::mt19937 random(1);
  for (const size_t top : {5, 5, 0}) {
    std::vector<cl_uint> a(height * depth), b(planes * depth * width), expected(planes * height * width);
    std::ranges::generate(a, std::ref(random));
    std::ranges::generate(b, std::ref(random));
    for (size_t at = 0; at < expected.size(); ++at) {
      const size_t x = at % width, y = at / width % height, z = at / width / height;
      for (size_t k = 0; k < depth && y >= top; ++k) expected[at] += a[y * depth + k] * b[(z * depth + k) * width + x];
    }
    const Memory c = session.zeros<cl_uint>(expected.size());
    session.run(kernel, {{width, height, planes}}, c, session.buffer(a), session.buffer(b), static_cast<cl_int>(top));
    EXPECT_EQ(session.read<cl_uint>(c), expected);
  }
}

TEST(VectorCode, AGuardedLoadKeepsWhatALaterStoreReplaces) {
  const Session session;
  constexpr size_t items = 1000, records = 4;
  std::vector<cl_int> keys(records * items), after(keys.size()), taken(items), sorted(keys.size());
  for (size_t index = 0; index < keys.size(); ++index)
    after[index] = keys[index] = static_cast<cl_int>(index * 7919 % 1009);
  for (size_t item = 0; item < items; ++item) {
    std::array<cl_int, records> own{};
    for (size_t k = 0; k < records; ++k) own[k] = keys[k * items + item];
    taken[item] = own[1] % 2 ? std::exchange(after[item], -1) : own[2];
    std::ranges::sort(own);
    for (size_t k = 0; k < records; ++k) sorted[k * items + item] = own[k] * 4;
  }
  const char *source = R"(
    typedef struct { int key, value; } Record;
    void order(Record *a, Record *b) { if (b->key < a->key) { Record t = *a; *a = *b; *b = t; } }
    kernel void sort(global int *out, global const int *keys, int count) {
      int i = get_global_id(0), n = get_global_size(0);
      Record r[4];
      for (int k = 0; k < 4; k++) r[k] = (Record){keys[k * n + i], 3 * keys[k * n + i]};
      order(r, r + 1), order(r + 2, r + 3), order(r, r + 2), order(r + 1, r + 3), order(r + 1, r + 2);
      for (int k = 0; k < count; k++) out[k * n + i] = r[k].key + r[k].value;
    }
    kernel void take(global int *out, global int *keys) {
      int i = get_global_id(0), n = get_global_size(0), taken = keys[2 * n + i];
      if (keys[n + i] % 2) { taken = keys[i]; keys[i] = -1; }
      out[i] = taken;
    })";
  const Memory in = session.buffer(keys), all = session.zeros<cl_int>(keys.size()), one = session.zeros<cl_int>(items);
  session.run(session.kernel(source, "sort"), {{items}}, all, in, cl_int{records});
  EXPECT_EQ(session.read<cl_int>(all), sorted);
  session.run(session.kernel(source, "take"), {{items}}, one, in);
  EXPECT_EQ(session.read<cl_int>(one), taken);
  EXPECT_EQ(session.read<cl_int>(in), after);
}

TEST(VectorCode, ALockGuardsDataThatLiesBesideIt) {
  const Session session;
  constexpr size_t items = 1 << 14;
  for (const char *take : {"while (atomic_xchg(lock, 1));", "while (atomic_cmpxchg(lock, 0, 1));",
                           "int seen; do seen = *lock & ~1; while (atomic_cmpxchg(lock, seen, seen | 1) != seen);"})
    for (const char *linkage : {"static", "__attribute__((noinline))"}) {
      const Kernel kernel =
          session.kernel(std::string(linkage) + " void take(volatile global int *lock) {" + take + R"(}
        kernel void k(global int *record) {
          for (int turn = 0; turn < 3 && record[1] >= 0; turn++) {
            take(record);
            record[1]++;
            atomic_xchg(record, 0);
          }
        })",
                         "k");
      const Memory record = session.zeros<cl_int>(2);
      for (int launch = 0; launch < 4; ++launch) session.run(kernel, {{items}}, record);
      EXPECT_EQ(session.read<cl_int>(record)[1], 4 * 3 * items) << linkage << ' ' << take;
    }
}

TEST(VectorCode, ALockWhoseBoundIsOnlyASafeguardIsTakenInTurn) {
  const Session session;
  for (const std::string step : {"1", "step"}) {
    const Kernel kernel = session.kernel("#define STEP " + step + R"(
      kernel void k(global int *lock, global float *p, ulong step, ulong most) {
        int i = get_global_id(0);
        for (int k = 0; k < 50; k++) p[i] = sqrt(p[i] + k);
        for (ulong tries = 0; tries < most; tries += STEP)
          if (!atomic_xchg(lock, 1)) break;
        lock[1]++;
        atomic_xchg(lock, 0);
      })",
                                         "k");
    const Memory lock = session.zeros<cl_int>(2);
    session.run(kernel, {{64}, {64}}, lock, session.zeros<float>(64), cl_ulong{10}, cl_ulong{CL_ULONG_MAX});
    EXPECT_EQ(session.read<cl_int>(lock)[1], 64);
  }
}

TEST(VectorCode, AKernelWithBarriersAdvisesSmallGroupsAndTakesLargeOnes) {
  constexpr size_t count = 8192;
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *out) {
    local int last;
    if (get_local_id(0) == 0) last = get_local_size(0) - 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = last;
  })",
                                       "k");
  EXPECT_EQ(info<size_t>(clGetKernelWorkGroupInfo, kernel, session.device, CL_KERNEL_WORK_GROUP_SIZE), 256U);
  const Memory out = session.zeros<cl_int>(count);
  session.run(kernel, {{count}, {count}}, out);
  EXPECT_EQ(session.read<cl_int>(out), std::vector<cl_int>(count, count - 1));
}

TEST(VectorCode, LanesThatAreOffReadNothingPastABuffer) {
  constexpr size_t count = 7;
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *out, global const long *in, int n) {
    int i = get_global_id(0);
    out[i] = i < n ? (int)in[i] : 1;
  })",
                                       "k");
  const Cliff in(session, std::vector<cl_long>(count, 0x500000009).data(), count * sizeof(cl_long));
  const Memory out = session.zeros<cl_int>(64);
  session.run(kernel, {{64}, {64}}, out, in.memory, cl_int{count});
  std::vector<cl_int> expected(count, 9);
  expected.resize(64, 1);
  EXPECT_EQ(session.read<cl_int>(out), expected);
}

TEST(VectorCode, APointerFoundInABufferMayLeadToAHugeObject) {
  constexpr size_t step = size_t{1} << 27, count = 64;
  void *mapping =
      mmap(nullptr, step * count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(mapping, MAP_FAILED);
  std::vector<cl_uchar> expected(count);
  for (size_t i = 0; i < count; ++i) static_cast<cl_uchar *>(mapping)[i * step] = expected[i] = i + 1;
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uchar *out, global const ulong *where) {
    out[get_global_id(0)] = ((global uchar *)where[0])[get_global_id(0) * where[1]];
  })",
                                       "k");
  const Memory out = session.zeros<cl_uchar>(count);
  session.run(kernel, {{count}}, out, session.buffer(std::vector<cl_ulong>{reinterpret_cast<cl_ulong>(mapping), step}));
  EXPECT_EQ(session.read<cl_uchar>(out), expected);
  munmap(mapping, step * count);
}

template <class T> void check_division(const std::string &type) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global T *out, global const T *in, global const T *by) {
    size_t i = get_global_id(0), j = get_global_id(1), n = get_global_size(0);
    global T *own = out + (j * n + i) * 4;
    own[0] = in[i] / by[j], own[1] = in[i] % by[j], own[2] = in[j] / by[i], own[3] = in[j] % by[i];
  })",
                                       "k", "-DT=" + type);
  constexpr T highest = std::numeric_limits<T>::max(), lowest = std::numeric_limits<T>::min();
  std::vector<T> values{1, 2, 3, 7, 49, highest, highest - 1, highest / 3, highest / 3 * 3, lowest + 1, T(-1), T(-49)};
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
  while (values.size() < 128)
    values.push_back(static_cast<T>(random() >> (values.size() < 64 ? random() % 56 : 40)) | 1);
  const Memory out = session.zeros<T>(128 * 128 * 4), in = session.buffer(values);
  session.run(kernel, {{128, 128}}, out, in, in);
  std::vector<T> expected;
  for (const T row : values)
    for (const T column : values)
      expected.insert(expected.end(), {T(column / row), T(column % row), T(row / column), T(row % column)});
  EXPECT_EQ(session.read<T>(out), expected) << type;
}

TEST(VectorCode, DivisionIsExact) {
  check_division<cl_short>("short");
  check_division<cl_ushort>("ushort");
  check_division<cl_int>("int");
  check_division<cl_uint>("uint");
  check_division<cl_long>("long");
  check_division<cl_ulong>("ulong");
}

TEST(VectorCode, AStridedLoopEndsAtADifferentStepForEachWorkItem) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *sums, global const int *in, int n) {
    local int total;
    total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
    atomic_add(&total, sum);
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[get_global_id(0)] = total - sum;
  })",
                                       "k");
  constexpr int items = 512, group = 128;
  for (const cl_int count : {items * 5 + 77, 200}) {
    std::vector<cl_int> values(count), own(items), totals(items / group), expected(items);
    for (int i = 0; i < count; ++i) {
      own[i % items] += values[i] = i * 7 % 101;
      totals[i % items / group] += values[i];
    }
    for (int i = 0; i < items; ++i) expected[i] = totals[i / group] - own[i];
    const Memory sums = session.zeros<cl_int>(items);
    session.run(kernel, {{items}, {group}}, sums, session.buffer(values), count);
    EXPECT_EQ(session.read<cl_int>(sums), expected);
  }
}

TEST(VectorCode, PrivateArraysOnBothSidesOfABarrierMayShareAnIndex) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *out, global const int *in, int n) {
    local int shared[64];
    int i = get_local_id(0), x = in[i] & 15, a[16], b[16];
    for (int j = 0; j < 16; j++) a[j] = i + j;
    shared[i] = a[x];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint s = shared[63 - i];
    for (int j = 0; j < n; j++) b[j] = s = s * s + j;
    out[i] = b[x];
  })",
                                       "k");
  std::vector<cl_int> picks(64);
  for (int i = 0; i < 64; ++i) picks[i] = i * 7 % 16;
  std::vector<cl_uint> expected(64);
  for (int i = 0; i < 64; ++i) {
    expected[i] = 63 - i + picks[63 - i];
    for (int j = 0; j <= picks[i]; ++j) expected[i] = expected[i] * expected[i] + j;
  }
  const Memory out = session.zeros<cl_uint>(64);
  session.run(kernel, {{64}, {64}}, out, session.buffer(picks), cl_int{16});
  EXPECT_EQ(session.read<cl_uint>(out), expected);
}

TEST(VectorCode, AReadJustBeforeALocalArrayIsHarmless) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *out, local volatile int *shared) {
    int i = get_local_id(0);
    shared[i] = i + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[i - 1] * (i > 0);
  })",
                                       "k");
  const Memory out = session.zeros<cl_int>(4);
  session.run(kernel, {{4}, {4}}, out, Local{16});
  EXPECT_EQ(session.read<cl_int>(out), (std::vector{0, 1, 2, 3}));
}

TEST(VectorCode, AGroupMayWaitOnAVolatileFlagOfTheOneBefore) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global volatile int *done) {
    int group = get_group_id(0);
    if (group % 16) while (!done[group - 1]) {}
    done[group] = 1;
  })",
                                       "k");
  const Memory done = session.zeros<cl_int>(512);
  session.run(kernel, {{512}, {1}}, done);
  EXPECT_EQ(session.read<cl_int>(done), std::vector(512, 1));
}

TEST(VectorCode, WorkItemsTakeTurnsUnderALock) {
  const Session session;
  const Kernel kernel = session.kernel(R"(
  kernel void k(global atomic_int *lock, global int *next, global int *tickets, global int *cells) {
    while (atomic_exchange(lock, 1)) {}
    int ticket = (*next)++;
    for (int i = get_global_id(0); i < 2048; i += 512) cells[i]++;
    atomic_store(lock, 0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    tickets[ticket] = 1;
  })",
                                       "k", "-cl-std=CL3.0");
  const Memory tickets = session.zeros<cl_int>(8), cells = session.zeros<cl_int>(2048);
  session.run(kernel, {{8}, {8}}, session.zeros<cl_int>(1), session.zeros<cl_int>(1), tickets, cells);
  EXPECT_EQ(session.read<cl_int>(tickets), std::vector(8, 1));
  EXPECT_EQ(std::ranges::count(session.read<cl_int>(cells), 1), 32);
}

TEST(VectorCode, BitwiseFunctionsOfThreeValuesKeepTheirTruthTables) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *out, global const uint *in) {
    int i = get_global_id(0);
    uint a = in[i], b = in[i + 64], c = in[i + 128], shared = a ^ b;
    out[i] = (a & b) | (c & shared);
    out[i + 64] = (~a & c) ^ (b | shared);
    out[i + 128] = ~(shared & c) & (a | c);
  })",
                                       "k");
  std::mt19937 random(1);
  std::vector<cl_uint> in(192), expected(192);
  std::ranges::generate(in, random);
  for (int i = 0; i < 64; ++i) {
    const cl_uint a = in[i], b = in[i + 64], c = in[i + 128], shared = a ^ b;
    expected[i] = (a & b) | (c & shared);
    expected[i + 64] = (~a & c) ^ (b | shared);
    expected[i + 128] = ~(shared & c) & (a | c);
  }
  const Memory out = session.zeros<cl_uint>(192);
  session.run(kernel, {{64}, {64}}, out, session.buffer(in));
  EXPECT_EQ(session.read<cl_uint>(out), expected);
}

TEST(VectorCode, HalvesAreMultipliedAndAddedWithoutRoundingTheProduct) {
  const Session session;
  const Kernel kernel = session.kernel(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
  kernel void k(global float *x) { half a = x[0], b = x[1]; x[0] = a * a - b; })",
                                       "k");
  const Memory values = session.buffer(std::vector{1 + 0x1p-6F, 1 + 0x1p-5F});
  session.run(kernel, {{1}}, values);
  EXPECT_EQ(session.read<float>(values)[0], 0x1p-12F);
}

TEST(LongDivision, IsExactAtEveryMagnitude) {
  std::mt19937_64 random(1);
  std::vector<cl_ulong> dividends, divisors;
  for (unsigned bits = 1; bits <= 64; ++bits)
    for (unsigned shift = 0; shift < 64; ++shift) {
      const cl_ulong top = cl_ulong{1} << (bits - 1);
      for (const cl_ulong divisor : {top, top + (top - 1), top | random() % top}) {
        const cl_ulong multiple = (random() >> shift) / divisor * divisor;
        for (const cl_ulong dividend : {multiple, multiple - 1, multiple + divisor - 1, ~cl_ulong{0} >> shift}) {
          dividends.push_back(dividend);
          divisors.push_back(divisor);
        }
      }
    }
  std::vector<cl_ulong> expected;
  for (size_t index = 0; index < dividends.size(); ++index) {
    const cl_ulong a = dividends[index], b = divisors[index];
    const __int128 left = static_cast<cl_long>(a), right = static_cast<cl_long>(b);
    expected.insert(expected.end(),
                    {a / b, a % b, static_cast<cl_ulong>(left / right), static_cast<cl_ulong>(left % right),
                     a % 1'000'000'007, static_cast<cl_ulong>(left / -12'345'678'901)});
  }
  const Session session;
  const Kernel kernel =
      session.kernel(R"(kernel void k(global ulong *out, global const ulong *x, global const ulong *y) {
    ulong a = x[get_global_id(0)], b = y[get_global_id(0)];
    out += 6 * get_global_id(0);
    out[0] = a / b, out[1] = a % b, out[2] = (long)a / (long)b, out[3] = (long)a % (long)b;
    out[4] = a % 1000000007, out[5] = (long)a / -12345678901;
  })",
                     "k");
  const Memory out = session.zeros<cl_ulong>(expected.size());
  session.run(kernel, {{dividends.size()}}, out, session.buffer(dividends), session.buffer(divisors));
  EXPECT_TRUE(session.read<cl_ulong>(out) == expected);
}

TEST(ScaledIndices, ReadTheirPixelsAtAnyScaleAndMirrored) {
  constexpr size_t width = 203;
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uchar *out, global const uchar *in, float scale) {
    int x = get_global_id(0), from = x * scale;
    vstore3(vload3(from, in) + in[x / 2] + (uchar)((global const int *)in)[from / 2], 202 - x, out);
  })",
                                       "k");
  for (const float scale : {0.0F, 0.25F, 1.5F, 2.625F, 2.75F, 9.0F}) {
    std::vector<cl_uchar> in(3 * (static_cast<size_t>((width - 1) * scale) + 1) + width), expected(3 * width);
    for (size_t index = 0; index < in.size(); ++index) in[index] = index * 2654435761U >> 11;
    for (size_t x = 0; x < width; ++x)
      for (size_t channel = 0; channel < 3; ++channel) {
        const auto from = static_cast<size_t>(static_cast<float>(x) * scale);
        expected[3 * (width - 1 - x) + channel] = in[3 * from + channel] + in[x / 2] + in[from / 2 * 4];
      }
    const Memory out = session.zeros<cl_uchar>(expected.size());
    session.run(kernel, {{width}}, out, session.buffer(in), scale);
    EXPECT_EQ(session.read<cl_uchar>(out), expected) << scale;
  }
}

TEST(Refilling, EveryWorkItemWalksItsOwnTreeWithItsOwnIds) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *out, uint idle) {
    uint id = get_global_id(1) * get_global_size(0) + get_global_id(0), stack[40], depth = 0, sum = get_local_id(0);
    if (id % 11 == idle) return;
    stack[depth++] = id % 97;
    while (depth > 0) {
      uint at = stack[--depth];
      sum = sum * 3 + at + stack[39];
      if (at > 2) stack[depth++] = at / 2, stack[depth++] = at / 3;
    }
    stack[39] = sum;
    out[id] += sum + get_local_id(1) + stack[39 - (sum & 1)];
  })",
                                       "k");
  for (const auto [across, down] : {std::pair<size_t, size_t>{100, 1}, {7, 9}, {3, 1}}) {
    const size_t width = 3 * across, items = width * 2 * down;
    std::vector<cl_uint> expected(items);
    for (cl_uint id = 0; id < items; ++id) {
      if (id % 11 == 4) continue;
      cl_uint sum = id % width % across;
      for (std::vector<cl_uint> stack{id % 97}; !stack.empty();) {
        const cl_uint at = stack.back();
        stack.pop_back();
        sum = sum * 3 + at;
        if (at > 2) stack.insert(stack.end(), {at / 2, at / 3});
      }
      expected[id] = sum + id / width % down + (sum & 1 ? 0 : sum);
    }
    const Memory out = session.zeros<cl_uint>(items);
    session.run(kernel, {{width, 2 * down}, {across, down}}, out, 4U);
    EXPECT_EQ(session.read<cl_uint>(out), expected) << across << " by " << down;
  }
}

} // namespace
} // namespace runnel::test
