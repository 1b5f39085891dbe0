// Required sizes of sub-groups, and Intel's functions for them.
#include "common/harness.h"

#include <CL/cl_ext.h>
#include <gtest/gtest.h>

#include <numeric>

namespace runnel::test {
namespace {

using Words = std::vector<cl_uint>;
constexpr cl_uint items = 96;

class IntelSubGroups : public testing::Test {
protected:
  void SetUp() override {
    if (info_text(clGetDeviceInfo, on.device, CL_DEVICE_EXTENSIONS).find("cl_intel_subgroups") == std::string::npos)
      GTEST_SKIP();
  }

  /// `in[k]` holds k, and so does word k of an image with rows of 128 words.
  void expect(const std::string &value, const auto &expected) {
    Words numbers(1024);
    std::iota(numbers.begin(), numbers.end(), 0);
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 128, 8};
    const Memory in = on.buffer(numbers), out = on.zeros<cl_uint>(2 * size_t{items}),
                 image(create(clCreateImage, on.context, CL_MEM_COPY_HOST_PTR, &format, &shape, numbers.data()));
    for (const cl_uint size : info_list<size_t>(clGetDeviceInfo, on.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL))
      for (const char *options : {"-cl-std=CL3.0", "-cl-std=CL3.0 -cl-opt-disable"}) {
        const Kernel kernel = on.kernel("__attribute__((intel_reqd_sub_group_size(" + std::to_string(size) + R"()))
          kernel void k(global uint *in, global uint *out, image2d_t image) {
            uint i = get_local_id(0), first = i - get_sub_group_local_id();
            uint value = )" + value + "; out[i] = value; }",
                                        "k", options);
        on.run(kernel, {{items}, {items}}, in, out, image);
        const Words got = on.read<cl_uint>(out);
        for (cl_uint i = 0; i < items; ++i)
          ASSERT_EQ(got[i], expected(i, i % size, size)) << value << " at " << i << " of " << size << options;
        EXPECT_EQ(info<size_t>(clGetKernelSubGroupInfo, kernel, on.device, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0,
                               nullptr),
                  size);
      }
  }

  Session on;
};

#define GIVES(expression)                                                                                              \
  [](cl_uint i [[maybe_unused]], cl_uint lane [[maybe_unused]], cl_uint size [[maybe_unused]]) -> cl_uint {            \
    return expression;                                                                                                 \
  }

TEST_F(IntelSubGroups, HaveTheRequiredSize) {
  expect("sub_group_reduce_add(1) + sub_group_scan_exclusive_add(100)", GIVES(size + 100 * lane));
  expect("work_group_scan_inclusive_add(1) + popcount(sub_group_ballot(1).x)", GIVES(i + 1 + size));
}

TEST_F(IntelSubGroups, Shuffle) {
  expect("intel_sub_group_shuffle((uint4)(i), 3).z + intel_sub_group_shuffle_xor((float)i, 1)",
         GIVES(i - lane + 3 + (i ^ 1)));
  expect("intel_sub_group_shuffle_down(i, i + 1000, 3)", GIVES(lane + 3 < size ? i + 3 : i + 1003 - size));
  expect("intel_sub_group_shuffle_up((long)i + 1000, (long)i, 2)", GIVES(lane >= 2 ? i - 2 : i + 998 + size));
}

TEST_F(IntelSubGroups, MoveBlocks) {
  expect("intel_sub_group_block_read4(in + first).w", GIVES(i + 3 * size));
  expect("(intel_sub_group_block_write2(out + 2 * first, (uint2)(0, i)), barrier(CLK_GLOBAL_MEM_FENCE), value = "
         "out[first + i + get_max_sub_group_size()], barrier(CLK_GLOBAL_MEM_FENCE), value)",
         GIVES(i));
  expect("intel_sub_group_block_read2(image, (int2)(4 * first + 8, 1)).y", GIVES(2 * 128 + i + 2));
}

TEST_F(IntelSubGroups, AreTheRowsOfANarrowGroup) {
  const Memory out = on.zeros<cl_uint>(1);
  on.run(on.kernel("__attribute__((reqd_work_group_size(16, 2, 1))) kernel void k(global uint *out) {"
                   "  atomic_add(out, intel_sub_group_shuffle((uint)get_local_id(0), 15)); }",
                   "k"),
         {{16, 2}, {16, 2}}, out);
  EXPECT_EQ(on.read<cl_uint>(out)[0], 15U * 32);
}

} // namespace
} // namespace runnel::test
