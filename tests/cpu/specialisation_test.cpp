// Code that was made for one launch's facts must never run a launch that breaks them.
#include "common/harness.h"

#include <gtest/gtest.h>

namespace runnel::test {
namespace {

using Ints = std::vector<cl_int>;

TEST(Specialisation, FollowsValuesSizesAndOffsets) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *out, int scale) {
    out[get_global_id(0)] = scale * get_global_size(0) + get_global_offset(0);
  })",
                                       "k");
  struct Launch {
    cl_int scale;
    size_t size, offset;
  };
  for (const auto [scale, size, offset] :
       {Launch{3, 1024, 0}, {3, 1024, 0}, {5, 1024, 0}, {5, 1000, 0}, {5, 7, 0}, {5, 999, 3}, {3, 1024, 0}}) {
    const Memory out = session.zeros<cl_int>(1100);
    session.run(kernel, {{size}, {}, {offset}}, out, scale);
    Ints expected(1100);
    std::fill_n(&expected[offset], size, scale * size + offset);
    EXPECT_EQ(session.read<cl_int>(out), expected) << scale << " " << size << " " << offset;
  }
}

TEST(Specialisation, NoticesWhenBuffersStopBeingDistinct) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *a, global int *b) {
    size_t i = get_global_id(0);
    a[i] = 1;
    b[i] = 2;
    a[i] += 10;
  })",
                                       "k");
  const Memory a = session.zeros<cl_int>(256), b = session.zeros<cl_int>(256);
  const cl_buffer_region all{0, 256 * sizeof(cl_int)};
  const Memory view(create(clCreateSubBuffer, a, 0, CL_BUFFER_CREATE_TYPE_REGION, &all));
  for (const auto &[second, expected] : {std::pair{b.get(), 11}, {view.get(), 12}, {a.get(), 12}, {b.get(), 11}}) {
    session.run(kernel, {{256}}, a, second);
    EXPECT_EQ(session.read<cl_int>(a), Ints(256, expected));
  }
}

TEST(Specialisation, NarrowGroupsKeepTheirIdsWhenMerged) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *out) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1);
    out[y * get_global_size(0) + x] = (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * 100 +
                                      get_local_id(1) * get_local_size(0) + get_local_id(0);
  })",
                                       "k");
  constexpr size_t width = 720, height = 48;
  const Memory out = session.zeros<cl_int>(width * height);
  for (const auto &[across, down] : {std::pair<size_t, size_t>{1, 1}, {3, 2}, {4, 4}, {2, 1}, {48, 2}}) {
    session.run(kernel, {{width, height}, {across, down}, {5, 0}}, out);
    Ints expected;
    for (size_t y = 0; y < height; ++y)
      for (size_t x = 0; x < width; ++x)
        expected.push_back((y / down * (width / across) + x / across) * 100 + y % down * across + x % across);
    EXPECT_EQ(session.read<cl_int>(out), expected) << across << "x" << down;
  }
}

// The large kernel's compile leaves time to make general code for the small one.
TEST(Specialisation, CodeThatIsMadeAheadFitsAnyLaunch) {
  const Session session;
  const Kernel small = session.kernel(R"(kernel void k(global int *a, global int *b) {
    size_t i = get_global_id(0);
    a[i] = 1;
    b[i] = get_local_size(0);
    a[i] += 10;
  })",
                                      "k");
  std::string steps;
  for (int step = 0; step < 25; ++step) steps += "x = sin(x) + 1;";
  const Kernel large = session.kernel("kernel void k(global float *p) { float x = *p; " + steps + " *p = x; }", "k");
  const Memory out = session.zeros<cl_int>(64);
  set_arguments(small, out, out);
  const Memory value = session.zeros<float>(1);
  session.run(large, {{1}}, value);
  EXPECT_NEAR(session.read<float>(value)[0], 1.9346, 1e-3);

  Ints expected(64);
  for (const auto &[size, group, offset] : {std::array<size_t, 3>{60, 20, 0}, {7, 7, 0}, {1, 1, 0}, {12, 3, 50}}) {
    session.enqueue(small, {{size}, {group}, {offset}});
    std::fill_n(&expected[offset], size, group + 10);
    EXPECT_EQ(session.read<cl_int>(out), expected) << size;
  }
}

// Long enough for the kernel to turn hot by itself on any machine, and for its variants to take turns.
TEST(Specialisation, EveryLaunchCountsOnceWhileVariantsCompete) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *state, int steps) {
    uint x = state[get_global_id(0)];
    for (int i = 0; i < steps; i++) x = x * 1664525u + 1013904223u;
    state[get_global_id(0)] = x;
  })",
                                       "k");
  constexpr cl_int steps = 2000, launches = 150;
  const Memory state = session.zeros<cl_uint>(8192);
  set_arguments(kernel, state, steps);
  for (int launch = 0; launch < launches; ++launch) session.enqueue(kernel, {{8192}});
  cl_uint expected = 0;
  for (int step = 0; step < steps * launches; ++step) expected = expected * 1664525U + 1013904223U;
  EXPECT_EQ(session.read<cl_uint>(state), std::vector<cl_uint>(8192, expected));
}

} // namespace
} // namespace runnel::test
