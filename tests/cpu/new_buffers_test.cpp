// New buffers hold zeros, though they take the place of dirty ones and are cleared only where that shows.
#include "common/harness.h"

#include <gtest/gtest.h>

#include <functional>

namespace runnel::test {
namespace {

class NewBuffers : public testing::TestWithParam<size_t> {
protected:
  Memory new_buffer() const {
    session_.buffer(std::vector<cl_uint>(count_, 0xdeadbeef)).reset();
    return Memory(create(clCreateBuffer, session_.context, 0, count_ * sizeof(cl_uint), nullptr));
  }

  /// Launches it on new buffers until it has been learnt, and then once more with `last` and other data.
  void expect(const std::string &body, cl_uint last, const std::function<cl_uint(cl_uint, cl_uint, cl_uint)> &value) {
    const Kernel kernel = session_.kernel(
        "kernel void k(global uint *out, global const uint *data, uint n) { uint i = get_global_id(0); " + body + "}",
        "k");
    constexpr int learning_launches = 40;
    for (int launch = 0; launch <= learning_launches; ++launch) {
      const bool is_last = launch == learning_launches;
      const cl_uint data = is_last ? 1000 : count_, n = is_last ? last : count_;
      const Memory out = new_buffer();
      session_.run(kernel, {{count_}}, out, session_.buffer(std::vector{data}), n);
      const std::vector<cl_uint> results = session_.read<cl_uint>(out);
      for (cl_uint i = 0; i < count_; i += 61)
        ASSERT_EQ(results[i], value(i, data, n)) << body << launch << " at " << i;
    }
  }

  const Session session_;
  const size_t count_ = GetParam();
};

TEST_P(NewBuffers, WhatAKernelLeavesOutStaysZero) {
  expect("if (i < n) out[i] = i;", 77, [](cl_uint i, cl_uint, cl_uint n) { return i < n ? i : 0; });
  expect("if (i < n - 5000) out[i] = ~0u;", count_,
         [](cl_uint i, cl_uint, cl_uint n) { return i < n - 5000 ? ~0U : 0; });
  expect("((global uchar *)out)[4 * i] = 0;", count_, [](cl_uint, cl_uint, cl_uint) { return 0; });
  expect("out[i] += 2;", count_, [](cl_uint, cl_uint, cl_uint) { return 2; });
}

TEST_P(NewBuffers, DataMayDecideWhatIsWritten) {
  const auto below_data = [](cl_uint i, cl_uint data, cl_uint) { return cl_uint{i < data}; };
  expect("if (i < *data) out[i] = 1;", count_, below_data);
  expect("out[min(i, *data - 1)] = 1;", count_, below_data);
  expect("uint j = 0; for (uint d = *data; d > 9; d /= 2) j++; if (j > 8 || i < 1000) out[i] = 1;", count_, below_data);
}

TEST_P(NewBuffers, AFloatMayDecideWhatIsWritten) {
  expect("if (i + 0.5f < n) out[i] = 1;", 1000, [](cl_uint i, cl_uint, cl_uint n) { return cl_uint{i < n}; });
}

TEST_P(NewBuffers, TheGroupsThatTheDeviceChoosesMayDecideWhatIsWritten) {
  const cl_device_partition_property singles[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  cl_device_id devices[] = {session_.device, nullptr};
  if (clCreateSubDevices(session_.device, singles, 1, &devices[1], nullptr) != CL_SUCCESS) GTEST_SKIP() << "one core";
  const Context context(create(clCreateContext, nullptr, 2, devices, nullptr, nullptr));
  const char *source = R"(kernel void k(global uint *out, uint count, uint size) {
    if (size == 0) *out = get_local_size(0);
    if (size == get_local_size(0))
      for (uint i = get_global_id(0); i < count; i += get_global_size(0)) out[i] = 1;
  })";
  const Program program(create(clCreateProgramWithSource, context, 1, &source, nullptr));
  CHECK_CL(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const Kernel kernel(create(clCreateKernel, program, "k"));
  const auto first_after = [&](cl_device_id device, cl_uint size) {
    const Queue queue(create(clCreateCommandQueueWithProperties, context, device, nullptr));
    std::vector<cl_uint> dirt(count_, 0xdeadbeef);
    Memory(create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, count_ * sizeof(cl_uint), dirt.data())).reset();
    const Memory out(create(clCreateBuffer, context, 0, count_ * sizeof(cl_uint), nullptr));
    set_arguments(kernel, out, static_cast<cl_uint>(count_), size);
    const size_t items = 2048;
    CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    CHECK_CL(clEnqueueReadBuffer(queue, out, true, 0, sizeof(cl_uint), dirt.data(), 0, nullptr, nullptr));
    return dirt[0];
  };
  const cl_uint usual = first_after(devices[0], 0), other = first_after(devices[1], 0);
  for (int launch = 0; launch < 60; ++launch) ASSERT_EQ(first_after(devices[0], usual), 1);
  EXPECT_EQ(first_after(devices[1], usual), cl_uint{other == usual});
  CHECK_CL(clReleaseDevice(devices[1]));
}

TEST_P(NewBuffers, AnImagesFormatMayDecideWhatIsWritten) {
  const Kernel kernel = session_.kernel(R"(kernel void k(global uint *out, read_only image2d_t image) {
    if (get_image_channel_order(image) == CLK_RGBA || get_global_id(0) < 1000) out[get_global_id(0)] = 1;
  })",
                                        "k");
  const auto last_after = [&](cl_image_format format) {
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = shape.image_height = 8;
    const Memory image(create(clCreateImage, session_.context, CL_MEM_READ_ONLY, &format, &shape, nullptr)),
        out = new_buffer();
    session_.run(kernel, {{count_}}, out, image);
    return session_.read<cl_uint>(out).back();
  };
  for (int launch = 0; launch < 60; ++launch) ASSERT_EQ(last_after({CL_RGBA, CL_UNORM_INT8}), 1);
  EXPECT_EQ(last_after({CL_R, CL_FLOAT}), 0);
}

TEST_P(NewBuffers, AWriteBesideAKernelsPartIsKept) {
  const Queue other(create(clCreateCommandQueueWithProperties, session_.context, session_.device, nullptr));
  const Kernel kernel = session_.kernel("kernel void k(global uint *out) { out[get_global_id(0)] = 1; }", "k");
  const cl_uint two = 2;
  for (int launch = 0; launch < 60; ++launch) {
    const Memory out = new_buffer();
    set_arguments(kernel, out);
    session_.enqueue(kernel, {{count_ / 2}});
    ASSERT_EQ(clEnqueueWriteBuffer(other, out, true, (count_ - 1) * 4, 4, &two, 0, nullptr, nullptr), CL_SUCCESS);
    ASSERT_EQ(session_.read<cl_uint>(out).back(), two) << launch;
  }
}

TEST_P(NewBuffers, OtherCommandsSeeZerosBesideWhatTheyWrite) {
  const cl_uint one = 1;
  const auto ones_between = [&](size_t first, size_t end) {
    std::vector<cl_uint> expected(count_);
    std::fill(expected.data() + first, expected.data() + end, 1);
    return expected;
  };
  for (const size_t first : {0, 100}) {
    const Memory filled = new_buffer();
    ASSERT_EQ(clEnqueueFillBuffer(session_.queue, filled, &one, 4, first * 4, 4000, 0, nullptr, nullptr), CL_SUCCESS);
    EXPECT_EQ(session_.read<cl_uint>(filled), ones_between(first, first + 1000));

    const cl_buffer_region region{first * 128, 4};
    const Memory whole = new_buffer(), part(create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
    ASSERT_EQ(clEnqueueWriteBuffer(session_.queue, part, true, 0, 4, &one, 0, nullptr, nullptr), CL_SUCCESS);
    EXPECT_EQ(session_.read<cl_uint>(whole), ones_between(first * 32, first * 32 + 1));
  }
  const Memory source = new_buffer(), copy = new_buffer();
  ASSERT_EQ(clEnqueueCopyBuffer(session_.queue, source, copy, 0, 0, count_ * 4, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(session_.read<cl_uint>(copy), ones_between(0, 0));

  const Memory mapped = new_buffer();
  auto *words = static_cast<cl_uint *>(
      create(clEnqueueMapBuffer, session_.queue, mapped, true, CL_MAP_READ, 0, count_ * 4, 0, nullptr, nullptr));
  EXPECT_EQ(std::vector(words, words + count_), ones_between(0, 0));
  ASSERT_EQ(clEnqueueUnmapMemObject(session_.queue, mapped, words, 0, nullptr, nullptr), CL_SUCCESS);
}

INSTANTIATE_TEST_SUITE_P(FromTheHeapAndInHugePages, NewBuffers, testing::Values(100'000, 600'000));

} // namespace
} // namespace runnel::test
