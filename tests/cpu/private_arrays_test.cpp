// Private arrays that data indexes, against plain C++. These run on a GPU too.
#include "common/harness.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace runnel::test {
namespace {

TEST(PrivateArrays, AReadJustBeforeOneThatCountsForNothingDoesNoHarm) {
  const Session session;
  for (const std::string type : {"uchar", "ushort", "uint", "ulong"})
    for (const std::string length : {"40", "600"}) {
      const Kernel kernel = session.kernel(R"(kernel void k(global uint *out, int n) {
        T t[LENGTH];
        int id = get_global_id(0);
        for (int i = 0; i < LENGTH; i++) t[i] = i + 1;
        for (int step = 0; step < n; step++) {
          int i = step - 1 - (id & 1);
          out[id] += t[i] * (i >= 0);
        }
      })",
                                           "k", fmt::format("-DT={} -DLENGTH={}", type, length));
      const Memory out = session.zeros<cl_uint>(256);
      session.run(kernel, {{256}}, out, 11);
      std::vector<cl_uint> expected(256);
      for (size_t id = 0; id < expected.size(); ++id) expected[id] = id & 1 ? 45 : 55;
      EXPECT_EQ(session.read<cl_uint>(out), expected) << type << length;
    }
}

TEST(PrivateArrays, EachWorkItemKeepsItsOwnStackInGroupsOfAnyShape) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global ulong *out) {
    local uint neighbours[1024];
    uint id = get_global_linear_id(), top = 0;
    struct { uchar tag; ushort weight; uint value; } stack[9];
    ulong wide[5] = {0};
    neighbours[get_local_linear_id()] = id;
    for (uint bits = id | 256; bits; bits >>= 1) {
      stack[top].tag = bits, stack[top].weight = bits * 3, stack[top].value = bits * 77777;
      wide[bits % 5] += (ulong)bits << 30;
      top += bits & 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong sum = neighbours[get_local_linear_id()] + wide[id % 5];
    while (top--) sum = sum * 31 + stack[top].tag + stack[top].weight + stack[top].value;
    out[id] = sum;
  })",
                                       "k", "-cl-std=CL2.0");
  for (const Range &range : {Range{{480}, {96}}, Range{{20, 6, 4}, {5, 3, 2}}, Range{{480}, {7}}}) {
    std::vector<cl_ulong> expected(480);
    for (cl_uint id = 0; id < expected.size(); ++id) {
      std::vector<cl_uint> pushed;
      cl_ulong sum = id;
      for (cl_uint bits = id | 256; bits; bits >>= 1) {
        if (bits % 5 == id % 5) sum += cl_ulong{bits} << 30;
        if (bits & 1) pushed.insert(pushed.begin(), bits);
      }
      for (const cl_uint bits : pushed) sum = sum * 31 + bits % 256 + cl_uint{bits * 3} + cl_uint{bits * 77777};
      expected[id] = sum;
    }
    const Memory out = session.zeros<cl_ulong>(expected.size());
    session.run(kernel, range, out);
    EXPECT_EQ(session.read<cl_ulong>(out), expected) << range.local[0];
  }
}

} // namespace
} // namespace runnel::test
