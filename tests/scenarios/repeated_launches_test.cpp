// "Is it the driver, or my code?": thousands of launches that each add to the same buffer, with no wait between them.
#include "every_device.h"

namespace runnel::test {
namespace {

const char *const source = R"(
kernel void add(global const T *a, global const T *b, global T *c, uint count) {
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) c[i] = a[i] + b[i];
})";

template <class T> void expect_exact_sums(const std::string &pragma, const std::string &type) {
  constexpr cl_uint count = 5003, launches = 4096;
  on_every_device([&](const Session &session) {
    const Program program = session.build(pragma + source, "-DT=" + type);
    EXPECT_EQ(session.build_log(program), "");
    const Kernel kernel(create(clCreateKernel, program, "add"));
    const Memory sums = session.zeros<T>(count), ones = session.buffer(std::vector<T>(count, 1));
    set_arguments(kernel, sums, ones, sums, count);
    for (cl_uint launch = 0; launch < launches; ++launch) session.enqueue(kernel, {{1024}, {64}});
    EXPECT_EQ(session.read<T>(sums), std::vector<T>(count, launches));
  });
}

TEST(RepeatedLaunches, Int) { expect_exact_sums<cl_int>("", "int"); }

TEST(RepeatedLaunches, Double) {
  expect_exact_sums<cl_double>("#pragma OPENCL EXTENSION cl_khr_fp64 : enable", "double");
}

TEST(RepeatedLaunches, DoubleWithAmdsPragma) {
  expect_exact_sums<cl_double>("#pragma OPENCL EXTENSION cl_amd_fp64 : enable", "double");
}

} // namespace
} // namespace runnel::test
