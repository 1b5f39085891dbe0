#include "common/harness.h"

#include <gtest/gtest.h>

namespace runnel::test {
namespace {

struct Printed {
  std::string text;
  int result;
};

Printed print(const std::string &arguments, size_t work_items = 1) {
  const Session session;
  const Kernel kernel = session.kernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                                       "typedef struct { int a[9]; } S;\n"
                                       "kernel void k(global int *p) { int i = get_global_id(0); p[i] = printf(" +
                                           arguments + "); }",
                                       "k");
  const Memory results = session.zeros<int>(work_items);
  testing::internal::CaptureStdout();
  EXPECT_NO_THROW(session.run(kernel, {{work_items}}, results));
  std::string text = testing::internal::GetCapturedStdout();
  return {text, session.read<int>(results)[0]};
}

void expect_text(const std::string &arguments, const std::string &text, int result = 0) {
  const Printed printed = print(arguments);
  EXPECT_EQ(printed.text, text) << arguments;
  EXPECT_EQ(printed.result, result) << arguments;
}

TEST(Printf, Integers) {
  expect_text(R"("%d|%-4i|%+05d|%u|%#x|%o|%%", -1, 2, 3, -1, 255, 8)", "-1|2   |+0003|4294967295|0xff|10|%");
  expect_text(R"("%hhd|%hu|%ld|%llx|%zu|%*d", 255, -1, LONG_MIN, -1L, sizeof(int), 3, 7)",
              "-1|65535|-9223372036854775808|ffffffffffffffff|4|  7");
  expect_text(R"("%d|%ld", get_global_size(0), -2)", "1|-2");
}

TEST(Printf, Reals) {
  expect_text(R"("%f|%.2e|%g|%a|%F|%5.1f", 1.5f, 1234.5, 0.25h, 1.0f, INFINITY, -0.0f)",
              "1.500000|1.23e+03|0.25|0x1p+0|INF| -0.0");
  expect_text(R"("%.100f", 0.5)", "0.5" + std::string(99, '0'));
}

TEST(Printf, Vectors) {
  expect_text(R"("%#v2hhx|%v3hd|%.1v3hlf|%v2hg|%v2lg|%v2ld", (uchar2)(250, 1), (short3)(-1, 2, 3), (float3)(1, 2, 3),
                 (half2)(0.5h, 2.0h), (double2)(1e300, 0), (long2)(-1, 1L << 40))",
              "0xfa,0x1|-1,2,3|1.0,2.0,3.0|0.5,2|1e+300,0|-1,1099511627776");
  expect_text(R"("%v3g|%v2d", (float3)(1, 2, 3), (long2)(1L << 40))", "1,2,3|1099511627776,1099511627776");
}

TEST(Printf, TextAndPointers) {
  expect_text(R"("%c|%4s|%.1s|%s|%p|%p", 'a', "%d", "xy", (constant char *)0, (global int *)0x12a0, (local int *)0)",
              "a|  %d|x|(null)|0x12a0|0x0");
}

TEST(Printf, BadFormatsAreCopiedAndReported) {
  expect_text(R"("%d %d %s", 1)", "1 %d %s", -1);
  expect_text(R"("%s %f %v4d %d %d", 1, 2, (int2)0, (S){0}, 5)", "%s %f %v4d %d 5", -1);
  expect_text(R"("%n %99999999999d %", p, 1)", "%n %99999999999d %", -1);
}

TEST(Printf, EachCallStaysInOnePiece) {
  std::istringstream lines(print(R"("%d is %d\n", i, i)", 1000).text);
  std::multiset<std::string> printed, expected;
  for (std::string line; std::getline(lines, line);) printed.insert(line);
  for (int i = 0; i < 1000; ++i) expected.insert(std::to_string(i) + " is " + std::to_string(i));
  EXPECT_EQ(printed, expected);
}

} // namespace
} // namespace runnel::test
