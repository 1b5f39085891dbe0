// Launches with too few work-items to give every thread a whole vector.
#include "common/harness.h"

#include <gtest/gtest.h>

namespace runnel::test {
namespace {

TEST(SmallLaunches, TwoWorkItemsRunAtOnce) {
  if (info<cl_uint>(clGetDeviceInfo, cpu_device(), CL_DEVICE_MAX_COMPUTE_UNITS) < 2) GTEST_SKIP() << "one core";
  const Session session;
  for (const Range &range : {Range{{2}}, Range{{2}, {2}}}) {
    const Kernel kernel = session.kernel(R"(kernel void k(volatile global int *has_come, global int *has_met) {
      size_t i = get_global_id(0);
      has_come[i] = 1;
      for (long patience = 1L << 35; patience && !has_come[1 - i];) patience--;
      has_met[i] = has_come[1 - i];
    })",
                                         "k");
    const Memory has_met = session.zeros<cl_int>(2);
    session.run(kernel, range, session.zeros<cl_int>(2), has_met);
    EXPECT_EQ(session.read<cl_int>(has_met), std::vector<cl_int>({1, 1}));
  }
}

TEST(SmallLaunches, EveryWorkItemRunsOnce) {
  const Session session;
  // The first suits vector code, and the second scalar code.
  for (const char *own_id : {"-DOWN_ID=i", "-DOWN_ID=by_stack(i)"})
    for (const Range &range : {Range{{3}}, Range{{16}}, Range{{32}, {32}}, Range{{50}}, Range{{96}, {96}, {5}},
                               Range{{4, 3}}, Range{{16, 2}}, Range{{2, 1, 3}}}) {
      const Kernel kernel = session.kernel(R"(
        int by_stack(int i) {
          char stack[512];
          int depth = 0, sum = 0;
          for (; i; i /= 2) stack[depth++] = i % 2;
          while (depth) sum = 2 * sum + stack[--depth];
          return sum;
        }
        kernel void k(global int *out) {
          int i = get_global_id(0) - get_global_offset(0) +
                  get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
          out[i] += 1 + OWN_ID;
        })",
                                           "k", own_id);
      size_t items = 1;
      for (const size_t size : range.global) items *= size;
      std::vector<cl_int> expected(items + 64);
      for (size_t item = 0; item < items; ++item) expected[item] = static_cast<cl_int>(1 + item);
      const Memory out = session.zeros<cl_int>(expected.size());
      session.run(kernel, range, out);
      EXPECT_EQ(session.read<cl_int>(out), expected) << own_id;
    }
}

} // namespace
} // namespace runnel::test
