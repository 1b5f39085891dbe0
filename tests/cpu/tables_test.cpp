// Tables and arrays that each work-item indexes in its own way, against plain C++.
#include "common/harness.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace runnel::test {
namespace {

constexpr size_t items = 512;

template <class T> std::vector<T> random_values(size_t count) {
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  std::ranges::generate(values, random);
  return values;
}

/// The windows start inside the table, and the last two reach past its ends in the lanes that are off.
constexpr const char *look_ups = R"(
  constant T fixed[N] = {VALUES};
  #define LOOK_UP(table) \
    *own++ = table[key % N]; \
    *own++ = table[N / 2 + (key >> 8) % (N / 2)]; \
    *own++ = (table + N - 1)[-(int)((key >> 4) % N)]; \
    *own++ = (key & 511) < N ? table[key & 511] : 1; \
    *own++ = (char)key >= 0 && (char)key < N ? table[(char)key] : 2;
  kernel void k(global T *out, global const uint *keys) {
    local T shared[N];
    for (int i = get_local_id(0); i < N; i += get_local_size(0)) shared[i] = fixed[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint key = keys[get_global_id(0)];
    global T *own = out + get_global_id(0) * 10;
    LOOK_UP(fixed)
    LOOK_UP(shared)
  })";

template <class T> void check_look_ups(const std::string &type, size_t count) {
  const std::vector<T> table = random_values<T>(count);
  const std::vector<cl_uint> keys = random_values<cl_uint>(items);
  std::vector<T> expected;
  for (const cl_uint key : keys)
    for (int space = 0; space < 2; ++space)
      expected.insert(expected.end(),
                      {table[key % count], table[count / 2 + (key >> 8) % (count / 2)],
                       table[count - 1 - (key >> 4) % count], (key & 511) < count ? table[key & 511] : T{1},
                       (key & 255) < std::min<size_t>(count, 128) ? table[key & 255] : T{2}});

  const Session session;
  const Kernel kernel = session.kernel(
      fmt::format("#define T {}\n#define N {}\n#define VALUES {}\n{}", type, count, fmt::join(table, ","), look_ups),
      "k");
  const Memory out = session.zeros<T>(expected.size());
  session.run(kernel, {{items}, {64}}, out, session.buffer(keys));
  EXPECT_EQ(session.read<T>(out), expected) << count << " of " << type;
}

TEST(Tables, EveryEntryIsFoundWhateverTheSize) {
  for (const size_t count : {3, 37, 65, 115, 256, 387}) check_look_ups<cl_uchar>("uchar", count);
  for (const size_t count : {17, 255}) check_look_ups<cl_ushort>("ushort", count);
  for (const size_t count : {8, 24, 81, 256}) check_look_ups<cl_uint>("uint", count);
}

template <class T> void check_narrow_array(const std::string &type) {
  constexpr size_t length = 50, steps = 24;
  const std::vector<cl_uint> keys = random_values<cl_uint>(items * steps);
  std::vector<cl_int> expected;
  for (size_t item = 0; item < items; ++item) {
    std::vector<T> array(length);
    for (size_t step = 0; step < steps; ++step) {
      const cl_uint key = keys[step * items + item];
      if (key & 3) array[key % length] = static_cast<T>(array[step] + (key >> 8));
    }
    expected.insert(expected.end(), array.begin(), array.end());
  }

  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *out, global const uint *keys, int steps) {
    T array[50] = {0};
    for (int step = 0; step < steps; ++step) {
      uint key = keys[step * get_global_size(0) + get_global_id(0)];
      if (key & 3) array[key % 50] = array[step] + (key >> 8);
    }
    for (int i = 0; i < 50; ++i) out[get_global_id(0) * 50 + i] = array[i];
  })",
                                       "k", "-DT=" + type);
  const Memory out = session.zeros<cl_int>(expected.size());
  session.run(kernel, {{items}}, out, session.buffer(keys), cl_int{steps});
  EXPECT_EQ(session.read<cl_int>(out), expected) << type;
}

TEST(Tables, AnIndexIntoPrivateRecordsMayBeTheDifferenceOfLargeNumbers) {
  const Session session;
  for (const cl_long base : {cl_long{1} << 30, cl_long{1} << 62})
    for (const int fields : {3, 4}) {
      const Kernel kernel = session.kernel(R"(kernel void k(global int *out, global const long *keys) {
        struct { int field[FIELDS]; } records[3] = {0};
        records[keys[get_global_id(0)] - BASE].field[2] += 1;
        out[get_global_id(0)] = records[0].field[2] + 2 * records[1].field[2] + 3 * records[2].field[2];
      })",
                                           "k", fmt::format("-DBASE={}L -DFIELDS={}", base, fields));
      std::vector<cl_long> keys;
      std::vector<cl_int> expected;
      for (int id = 0; id < 256; ++id) {
        keys.push_back(base + id % 3);
        expected.push_back(1 + id % 3);
      }
      const Memory out = session.zeros<cl_int>(keys.size());
      session.run(kernel, {{keys.size()}}, out, session.buffer(keys));
      EXPECT_EQ(session.read<cl_int>(out), expected) << base << ", " << fields;
    }
}

TEST(Tables, PrivateBytesAndShortsKeepTheirNeighboursAndSigns) {
  check_narrow_array<cl_char>("char");
  check_narrow_array<cl_short>("short");
}

TEST(Tables, RowsOfDifferentLengthsAreWalkedOnlyByTheLanesThatAreOn) {
  constexpr size_t pitch = 40;
  const std::vector<cl_uchar> rows = random_values<cl_uchar>(items * pitch);
  std::vector<cl_int> lengths(items);
  std::vector<cl_uint> expected(items);
  for (size_t item = 0; item < items; ++item) {
    lengths[item] = item % 7 == 0 || item / 64 == 3 ? 0 : 20 + item * 5 % 21;
    expected[item] = item % 3;
    for (int i = 0; i < lengths[item]; ++i) expected[item] = expected[item] * 31 + rows[item * pitch + i];
  }

  const Session session;
  const Kernel kernel =
      session.kernel(R"(kernel void k(global uint *out, global const uchar *rows, global int *lengths) {
    int item = get_global_id(0), length = lengths[item];
    lengths[item] = 0;
    uint hash = item % 3;
    for (int i = 0; i < length; ++i) hash = hash * 31 + rows[item * 40 + i];
    out[item] = hash;
  })",
                     "k");
  const Memory out = session.zeros<cl_uint>(items);
  session.run(kernel, {{items}}, out, session.buffer(rows), session.buffer(lengths));
  EXPECT_EQ(session.read<cl_uint>(out), expected);
}

} // namespace
} // namespace runnel::test
