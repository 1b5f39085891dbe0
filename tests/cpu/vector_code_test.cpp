// Results of code that the vectoriser treats specially, against plain C++.
#include "common/harness.h"

#include <gtest/gtest.h>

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

TEST(VectorCode, LanesThatAreOffReadNothingPastABuffer) {
  constexpr size_t page = 4096, count = 7;
  auto *pages =
      static_cast<char *>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  cl_long *values = reinterpret_cast<cl_long *>(pages + page) - count;
  std::fill_n(values, count, 0x500000009);
  {
    const Session session;
    const Kernel kernel = session.kernel(R"(kernel void k(global int *out, global const long *in, int n) {
      int i = get_global_id(0);
      out[i] = i < n ? (int)in[i] : 1;
    })",
                                         "k");
    const Memory in(create(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, count * sizeof *values, values));
    const Memory out = session.zeros<cl_int>(64);
    session.run(kernel, {{64}, {64}}, out, in, cl_int{count});
    std::vector<cl_int> expected(count, 9);
    expected.resize(64, 1);
    EXPECT_EQ(session.read<cl_int>(out), expected);
  }
  munmap(pages, 2 * page);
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

} // namespace
} // namespace runnel::test
