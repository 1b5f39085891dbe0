// Faults that depend on what the host does: flags, maps, SVM, images, queues and calls.
#include "check/reports.h"

#include <sys/uio.h>
#include <unistd.h>

#include <random>
#include <thread>

namespace runnel::test {
namespace {

using testing::ElementsAre;

/// Each test's kernel has a name of its own, so that its reports are not taken for repeats.
class Host : public testing::Test {
protected:
  Kernel kernel(const std::string &parameters, const std::string &body, const std::string &before = "") {
    const std::string name = "k" + std::to_string(kernel_count_++);
    return session.kernel(before + "kernel void " + name + "(" + parameters + ") { size_t i = get_global_id(0);\n" +
                              body + "}",
                          name.c_str(), "-cl-std=CL3.0");
  }
  Kernel copier() { return kernel("global int *out, global int *in", "out[i] = in[i];"); }
  Memory buffer(cl_mem_flags flags, size_t size) const {
    return Memory(create(clCreateBuffer, session.context, flags, size, nullptr));
  }
  Queue queue(cl_command_queue_properties properties = 0) const {
    return Queue(create(clCreateCommandQueue, session.context, session.device, properties));
  }
  static Event launch(cl_command_queue on, cl_kernel kernel, size_t size, size_t offset = 0, cl_event after = nullptr) {
    Event event;
    CHECK_CL(clEnqueueNDRangeKernel(on, kernel, 1, &offset, &size, nullptr, after ? 1 : 0, after ? &after : nullptr,
                                    event.out()));
    return event;
  }

  Session session;

private:
  static inline int kernel_count_ = 0;
};
using MemoryOfHost = Host;

TEST_F(MemoryOfHost, BadAccessesAreSkippedAndCounted) {
  const Memory whole = session.buffer(std::vector<int>(96, 7));
  const cl_buffer_region region{128, 16};
  const Memory part(create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
  session.run(kernel("global int *p", "p[i] = 1;"), {{40}}, part);
  std::vector<int> expected(96, 7);
  std::fill_n(&expected[32], 4, 1);
  EXPECT_EQ(session.read<int>(whole), expected);
  const std::vector<Report> reports = take_reports();
  ASSERT_THAT(reports, is_one("out-of-bounds", "p[i] = 1;"));
  EXPECT_EQ(reports[0].count, 36U);
}

TEST_F(MemoryOfHost, TestsThatOneLaunchDidNotNeedReturnForTheNext) {
  const Kernel guarded = kernel("global int *p, uint n", "if (i < n) p[i] = 1;");
  const Memory p = session.zeros<int>(100);
  session.run(guarded, {{128}}, p, 100);
  EXPECT_THAT(take_reports(), is_quiet);
  session.run(guarded, {{128}}, p, 101);
  EXPECT_THAT(take_reports(), is_one("out-of-bounds", "work-item (100, 0, 0)"));
}

TEST_F(MemoryOfHost, EveryBadIndexOfRandomLoopsIsCounted) {
  std::mt19937 random(5);
  const auto number = [&](int below) { return static_cast<int>(random() % below); };
  const std::vector<std::pair<const char *, int (*)(int, int, int)>> indices{
      {"g * a + k", [](int g, int k, int a) { return g * a + k; }},
      {"(g ^ k) - a / 4", [](int g, int k, int a) { return (g ^ k) - a / 4; }},
      {"clamp(g - k, 0, a * 8)", [](int g, int k, int a) { return std::clamp(g - k, 0, a * 8); }},
      {"(uchar)(g * 9 - k) % (a * 8 + 1)", [](int g, int k, int a) { return uint8_t(g * 9 - k) % (a * 8 + 1); }},
      {"g < a ? k << 2 : g + 3", [](int g, int k, int a) { return g < a ? k << 2 : g + 3; }}};
  for (const auto &[text, index] : indices) {
    int a = 0, n = 0, size = 0, highest = 0, lowest = 0;
    const auto each = [&](auto visit) {
      for (int g = 0; g < 32; ++g)
        for (int k = n; k > 0; k -= 3) visit(index(g, k, a));
    };
    a = number(4) + 1, n = number(20) + 1;
    each([&](int at) { highest = std::max(highest, at), lowest = std::min(lowest, at); });
    const Kernel sum = kernel("global int *out, global int *p, int a, int n",
                              std::string("int g = i; for (int k = n; k > 0; k -= 3) out[i] += p[") + text + "];");
    // From the larger size down, so that the first launch may drop tests that the second needs.
    for (size = highest + 1; size >= highest; --size) {
      uint64_t bad = 0;
      each([&](int at) { bad += at < 0 || at >= size; });
      session.run(sum, {{32}}, session.zeros<int>(32), session.zeros<int>(size), a, n);
      const std::vector<Report> reports = take_reports();
      EXPECT_EQ(reports.empty() ? 0 : reports[0].count, bad) << text << ", size " << size;
      if (bad) break;
    }
  }
}

TEST_F(MemoryOfHost, FlagsOfBuffersAreEnforced) {
  const std::vector<int> ones(4, 1), twos(4, 2);
  const Memory read_only = session.buffer_of_bytes(16, ones.data(), CL_MEM_READ_ONLY);
  const Memory write_only = session.buffer_of_bytes(16, twos.data(), CL_MEM_WRITE_ONLY);
  session.run(copier(), {{4}}, read_only, session.buffer(twos));
  EXPECT_THAT(take_reports(), is_one("read-only", "argument 0"));
  EXPECT_EQ(session.read<int>(read_only), ones);
  session.run(copier(), {{4}}, session.buffer(ones), write_only);
  EXPECT_THAT(take_reports(), is_one("write-only", "argument 1"));
  session.run(copier(), {{4}}, write_only, read_only);
  session.run(kernel("global int4 *v", "v->wzyx = (int4)1; v->y = 2; v->xz = (int2)3;"), {{1}}, write_only);
  EXPECT_THAT(take_reports(), is_quiet);
  session.run(kernel("global int *p", "atomic_xchg(p, 1); atomic_store((global atomic_int *)p + 1, 1);"), {{4}},
              write_only);
  EXPECT_THAT(take_reports(), is_quiet);
  for (const char *atomic : {"atomic_inc(p);", "p[1] = atomic_xchg(p, 1);"}) {
    session.run(kernel("global int *p", atomic), {{1}}, write_only);
    EXPECT_THAT(take_reports(), is_one("write-only", "atomic update"));
  }
  session.run(copier(), {{4}}, write_only, cl_mem{});
  EXPECT_THAT(take_reports(), is_one("null-pointer", "'in' is argument 1"));
}

TEST_F(MemoryOfHost, OnlyTheMappedRegionIsForbidden) {
  const Memory mapped = session.zeros<int>(8), other = session.buffer(std::vector<int>(8, 3));
  void *pointer = create(clEnqueueMapBuffer, session.queue, mapped, CL_TRUE, CL_MAP_READ, 16, 16, 0, nullptr, nullptr);
  const Kernel copy = copier();
  session.run(copy, {{4}}, mapped, other);
  session.run(copy, {{8}}, other, mapped);
  EXPECT_THAT(take_reports(), is_quiet);
  EXPECT_THAT(session.read<int>(other), ElementsAre(3, 3, 3, 3, 0, 0, 0, 0));
  session.run(copy, {{5}}, mapped, other);
  EXPECT_THAT(take_reports(), is_one("mapped-region", "offset 16"));
  CHECK_CL(clEnqueueUnmapMemObject(session.queue, mapped, pointer, 0, nullptr, nullptr));
  session.run(copier(), {{8}}, mapped, other);
  EXPECT_THAT(take_reports(), is_quiet);
}

TEST_F(MemoryOfHost, SvmIsJudgedByItsAllocation) {
  const auto allocate = [&] {
    return static_cast<int **>(clSVMAlloc(session.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0));
  };
  int **table = allocate(), **data = allocate(), *on_stack[8];
  const Kernel follow = kernel("global int *global *table", "table[-1][i] = 1;");
  const auto run = [&](int **target, size_t size) {
    table[0] = reinterpret_cast<int *>(target);
    CHECK_CL(clSetKernelArgSVMPointer(follow, 0, static_cast<void *>(table + 1)));
    launch(session.queue, follow, size);
    session.finish();
    return take_reports();
  };
  EXPECT_THAT(run(data, 16), is_quiet);
  EXPECT_THAT(run(on_stack, 16), is_quiet);
  EXPECT_THAT(run(data + 1, 16), is_one("out-of-bounds", "SVM allocation of 64 bytes"));
  clSVMFree(session.context, static_cast<void *>(data));
  EXPECT_THAT(run(data, 1), is_one("use-after-free"));
  clSVMFree(session.context, static_cast<void *>(table));
}

TEST_F(MemoryOfHost, SystemSvmNeedsNoAnnouncement) {
  std::vector<int> own(8);
  const auto address = reinterpret_cast<uintptr_t>(own.data());
  const std::string view = "typedef struct { global int *p; } View;";
  session.run(kernel("View v", "v.p[i] += 1;", view), {{8}}, address);
  session.run(kernel("global View *v", "View copy = *v; copy.p[i] += 1;", view), {{8}},
              session.buffer_of_bytes(8, &address));
  session.run(kernel("ulong address", "((global int *)address)[i] += 1;"), {{8}}, address);
  EXPECT_THAT(take_reports(), is_quiet);
  EXPECT_EQ(own, std::vector<int>(8, 3));
  const Kernel without_svm = session.kernel(view + "kernel void old(global View *v) { *v->p = 1; }", "old");
  session.run(without_svm, {{1}}, session.buffer_of_bytes(8, &address));
  EXPECT_THAT(take_reports(), testing::SizeIs(1));
}

TEST_F(MemoryOfHost, AnOverrunOfAnOddSizeHintsAtTheLayout) {
  const Kernel reader =
      kernel("global S *s, global float *out", "out[i] = s[i].b.x;", "typedef struct { int n; float3 a, b; } S;");
  session.run(reader, {{4}}, session.buffer_of_bytes(4 * 28), session.zeros<float>(4));
  EXPECT_THAT(take_reports(), is_one("out-of-bounds", "112 bytes is not a multiple of 48"));
}

TEST_F(MemoryOfHost, LineDirectivesAreHonoured) {
  session.run(kernel("global int *p", "#line 40 \"sum.br\"\n\np[i] = 2;"), {{2}}, session.zeros<int>(1));
  EXPECT_THAT(take_reports(), is_one("out-of-bounds", "sum.br:41:6\n     41 | p[i] = 2;"));
}

class ArithmeticOfHost : public Host {
protected:
  /// Pairs near each power of two, so that results fall on both sides of the limits.
  template <class T> void expect_exact_counts(const std::string &type) {
    using Bits = std::make_unsigned_t<T>;
    std::mt19937 random(7);
    std::vector<T> values(4096);
    for (T &value : values)
      value = static_cast<T>((random() % 2 ? Bits{1} : ~Bits{0}) * (Bits{1} << random() % (8 * sizeof(T))) +
                             random() % 3 - 1);
    const std::pair<std::string, bool (*)(T, T)> operations[] = {
        {"a + b", [](T a, T b) { return __builtin_add_overflow(a, b, &a); }},
        {"a - b", [](T a, T b) { return __builtin_sub_overflow(a, b, &a); }},
        {"a * b", [](T a, T b) { return __builtin_mul_overflow(a, b, &a); }},
        {"a * -4", [](T a, T b) { return __builtin_mul_overflow(a, -4, &b); }},
        {"-2 - a", [](T a, T b) { return __builtin_sub_overflow(-2, a, &b); }}};
    for (const auto &[text, overflows] : operations) {
      uint64_t expected = 0;
      for (size_t i = 0; i < values.size(); ++i) expected += overflows(values[i], values[i ^ 1]);
      session.run(kernel("global T *out, global T *in", "T a = in[i], b = in[i ^ 1]; out[i] = " + text + ";",
                         "typedef " + type + " T;"),
                  {{values.size()}}, session.zeros<T>(values.size()), session.buffer(values));
      const std::vector<Report> reports = take_reports();
      ASSERT_THAT(reports, is_one("signed-overflow")) << text;
      EXPECT_EQ(reports[0].count, expected) << text;
    }
  }
};

TEST_F(ArithmeticOfHost, EveryOverflowIsCounted) {
  expect_exact_counts<int32_t>("int");
  expect_exact_counts<int64_t>("long");
}

class Images : public Host {
protected:
  Memory image() const {
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 2};
    return Memory(create(clCreateImage, session.context, 0, &format, &shape, nullptr));
  }
  /// With every bit set.
  Memory full_image(cl_channel_type type, cl_mem_object_type kind = CL_MEM_OBJECT_IMAGE2D) const {
    const cl_image_format format{CL_RGBA, type};
    const cl_image_desc shape{kind, 4, 2, 0, 2};
    std::vector<char> texels(256, -1);
    return Memory(create(clCreateImage, session.context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels.data()));
  }
};
using MemoryOfImages = Images;

TEST_F(MemoryOfImages, CoordinatesNeedAnAddressingMode) {
  const Memory target = image();
  const Kernel write = kernel("write_only image2d_t to", "write_imagef(to, (int2)(i, get_global_id(1)), 1);");
  session.run(write, {{4, 2}}, target);
  const Kernel read = kernel("global float4 *out, read_only image2d_t from, sampler_t s",
                             "out[i] = read_imagef(from, s, (float2)(i, 0));");
  const auto sampler = [&](cl_addressing_mode mode) {
    return Sampler(create(clCreateSampler, session.context, CL_FALSE, mode, CL_FILTER_NEAREST));
  };
  session.run(read, {{5}}, session.zeros<float>(20), target, sampler(CL_ADDRESS_CLAMP));
  EXPECT_THAT(take_reports(), is_quiet);
  session.run(read, {{5}}, session.zeros<float>(20), target, sampler(CL_ADDRESS_NONE));
  EXPECT_THAT(take_reports(), is_one("out-of-bounds", "read of texel (4, 0, 0) of image 'from'"));
  session.run(write, {{4, 3}}, target);
  EXPECT_THAT(take_reports(), is_one("out-of-bounds", "write of texel"));
}

TEST_F(MemoryOfImages, OnlyTheMappedTexelsAreForbidden) {
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, 4, 4, 4};
  const Memory cube(create(clCreateImage, session.context, 0, &format, &shape, nullptr));
  const size_t origin[] = {1, 1, 1}, region[] = {2, 2, 2};
  size_t row_pitch = 0, slice_pitch = 0;
  void *mapped = create(clEnqueueMapImage, session.queue, cube, CL_TRUE, CL_MAP_READ, origin, region, &row_pitch,
                        &slice_pitch, 0, nullptr, nullptr);
  const cl_float4 black{};
  const size_t one[] = {1, 1, 1};
  for (const std::array<size_t, 3> &at : {std::array<size_t, 3>{3, 1, 1}, {0, 2, 1}, {1, 3, 1}, {1, 0, 2}})
    CHECK_CL(clEnqueueFillImage(session.queue, cube, &black, at.data(), one, 0, nullptr, nullptr));
  session.finish();
  EXPECT_THAT(take_reports(), is_quiet);
  CHECK_CL(clEnqueueFillImage(session.queue, cube, &black, region, one, 0, nullptr, nullptr));
  session.finish();
  EXPECT_THAT(take_reports(), is_one("mapped-region", "clEnqueueFillImage writes"));
  if (std::string_view(std::getenv("RUNNEL_CHECK")) == "all") { // Only then are a kernel's texels accesses.
    session.run(kernel("write_only image3d_t to", "write_imagef(to, (int4)(i % 4, i / 4 % 4, i / 16, 0), 1);"), {{64}},
                cube);
    const std::vector<Report> reports = take_reports();
    ASSERT_THAT(reports, is_one("mapped-region", "of 'to'"));
    EXPECT_EQ(reports[0].count, 8U);
  }
  CHECK_CL(clEnqueueUnmapMemObject(session.queue, cube, mapped, 0, nullptr, nullptr));
}

TEST_F(MemoryOfImages, OneImageTakesOneQualifier) {
  const Kernel blend =
      kernel("read_only image2d_t a, read_only image2d_t b, write_only image2d_t to",
             "write_imagef(to, (int2)(i, 0), read_imagef(a, (int2)(i, 0)) + read_imagef(b, (int2)(i, 0)));");
  const Memory first = full_image(CL_UNORM_INT8), second = full_image(CL_UNORM_INT8);
  session.run(blend, {{4}}, first, first, second);
  EXPECT_THAT(take_reports(), is_quiet);
  session.run(blend, {{4}}, first, second, second);
  EXPECT_THAT(take_reports(), is_one("image-alias", "both 'b' and 'to'"));
}

TEST_F(MemoryOfImages, OnlyReadsClampTheLayer) {
  const Memory layers = full_image(CL_UNORM_INT8, CL_MEM_OBJECT_IMAGE2D_ARRAY);
  const Kernel shift = kernel("read_write image2d_array_t a, int to",
                              "write_imagef(a, (int4)(0, 0, to, 0), read_imagef(a, (int4)(0, 0, 2, 0)));");
  session.run(shift, {{1}}, layers, 1);
  EXPECT_THAT(take_reports(), is_quiet);
  session.run(shift, {{1}}, layers, 2);
  EXPECT_THAT(take_reports(), is_one("out-of-bounds", "write of texel (0, 0, 2)"));
}

TEST_F(Images, FunctionsMustSuitTheFormat) {
  const std::map<cl_channel_type, std::string> suffixes{
      {CL_UNORM_INT16, "f"}, {CL_FLOAT, "f"}, {CL_SIGNED_INT8, "i"}, {CL_UNSIGNED_INT32, "ui"}};
  for (const auto &[type, right] : suffixes)
    for (const std::string suffix : {"f", "i", "ui"}) {
      std::string body = "write_image" + suffix;
      body += "(a, (int2)0, read_image" + suffix + "(a, (int2)0));";
      session.run(kernel("read_write image2d_t a", body), {{1}}, full_image(type));
      EXPECT_THAT(take_reports(), testing::AllOf(testing::SizeIs(suffix == right ? 0 : 2),
                                                 testing::Each(testing::Field(&Report::kind, "image-mismatch"))));
    }
}

TEST_F(Images, SamplersMustSuitTheRead) {
  const auto read = [&](const std::string &suffix, const std::string &sampler, const std::string &at,
                        cl_channel_type type) {
    const std::string body =
        "const sampler_t s = " + sampler + "; *out = as_int(read_image" + suffix + "(a, s, " + at + ").x);";
    session.run(kernel("global int *out, read_only image2d_t a", body), {{1}}, session.zeros<int>(1), full_image(type));
    return take_reports();
  };
  const std::string nearest = "CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST",
                    linear = "CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR",
                    repeat = "CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST", normalised = " | CLK_NORMALIZED_COORDS_TRUE";
  EXPECT_THAT(read("f", nearest, "(int2)1", CL_FLOAT), is_quiet);
  EXPECT_THAT(read("f", linear, "(float2)1", CL_UNORM_INT8), is_quiet);
  EXPECT_THAT(read("i", repeat + normalised, "(float2)1", CL_SIGNED_INT8), is_quiet);
  for (const std::string &sampler : {linear, repeat, nearest + normalised})
    EXPECT_THAT(read("f", sampler, "(int2)1", CL_UNORM_INT8), is_one("image-mismatch", "integer coordinates"));
  EXPECT_THAT(read("f", repeat, "(float2)1", CL_UNORM_INT8), is_one("image-mismatch", "repeats without normalised"));
  EXPECT_THAT(read("f", nearest, "(float2)(1, 1.0f / i)", CL_UNORM_INT8), is_one("image-mismatch", "coordinate inf"));
  EXPECT_THAT(read("i", linear, "(float2)1", CL_SIGNED_INT8), is_one("image-mismatch", "CLK_FILTER_LINEAR"));
  EXPECT_THAT(read("f", linear, "(float2)1", CL_FLOAT), is_one("image-mismatch", "not finite"));
}

TEST_F(Images, RaceAndStartUndefined) {
  session.run(kernel("write_only image2d_t to", "write_imagef(to, (int2)(i / 2, 0), i & 1);"), {{4}}, image());
  EXPECT_THAT(take_reports(), is_one("data-race", "of 'to'"));
  session.run(kernel("global float4 *out, read_only image2d_t from", "out[i] = read_imagef(from, (int2)(i, 0));"),
              {{4}}, session.zeros<float>(16), image());
  EXPECT_THAT(take_reports(), is_one("uninitialised-value", "comes from 'from'"));
}

TEST_F(Host, WhatIsUnwrittenStaysSoThroughCopies) {
  const Memory fresh = buffer(0, 400), second = buffer(0, 400), out = buffer(0, 400);
  const int zero = 0;
  CHECK_CL(clEnqueueFillBuffer(session.queue, fresh, &zero, 4, 4, 280, 0, nullptr, nullptr));
  CHECK_CL(clEnqueueCopyBuffer(session.queue, fresh, second, 4, 0, 396, 0, nullptr, nullptr));
  const Kernel copy = copier();
  session.run(copy, {{70}}, out, second);
  session.run(copy, {{70}}, fresh, out);
  EXPECT_THAT(take_reports(), is_quiet);
  session.run(copy, {{71}}, out, second);
  EXPECT_THAT(take_reports(), is_one("uninitialised-value", "offset 280 of 'out'; it comes from 'in'"));
}

TEST_F(Host, WhatNothingWroteMustNotReachTheHost) {
  const auto read_after = [&](const std::string &parameter, const std::string &body) {
    const Memory out = buffer(0, 128);
    const Kernel writer = kernel(parameter + ", global int *count", body, "typedef struct { char a; int b; } S;");
    session.run(writer, {{16}}, out, session.zeros<int>(1));
    session.read<int>(out);
    return take_reports();
  };
  EXPECT_THAT(read_after("global long *p", "p[i] = 1;"), is_quiet);
  EXPECT_THAT(read_after("global S *p", "p[i].a = 1; p[i].b = 2;"), is_quiet) << "padding";
  EXPECT_THAT(read_after("global int *p", "if (i % 2) p[atomic_inc(count)] = 1;"), is_quiet) << "the rest of a list";
  EXPECT_THAT(read_after("global S *p", "if (i != 3) p[i].a = 1, p[i].b = 2;"),
              is_one("unwritten-read", "8 at offset 24"));

  const Memory out = buffer(0, 64);
  const auto map = [&](cl_map_flags flags) {
    void *mapped = create(clEnqueueMapBuffer, session.queue, out, CL_TRUE, flags, 0, 64, 0, nullptr, nullptr);
    CHECK_CL(clEnqueueUnmapMemObject(session.queue, out, mapped, 0, nullptr, nullptr));
    return take_reports();
  };
  EXPECT_THAT(map(CL_MAP_READ), is_quiet) << "pinned memory";
  session.run(kernel("global int *p, constant int *start", "p[start[1] + i] = 1;"), {{15}}, out, session.zeros<int>(2));
  EXPECT_THAT(map(CL_MAP_READ), is_one("unwritten-read", "4 at offset 60"));
}

TEST_F(Host, TheSourceOfAWriteIsLentUntilAWait) {
  if (process_vm_readv(getpid(), nullptr, 0, nullptr, 0, 0) < 0) GTEST_SKIP() << "this system has no process_vm_readv";
  std::vector<int> source(100'000);
  const Memory target = session.zeros<int>(source.size());
  const auto write = [&](cl_event after = nullptr) {
    Event event;
    CHECK_CL(clEnqueueWriteBuffer(session.queue, target, CL_FALSE, 0, 4 * source.size(), source.data(), after ? 1 : 0,
                                  after ? &after : nullptr, event.out()));
    return event;
  };
  const auto change_and_finish = [&](size_t index) {
    ++source[index];
    session.finish();
    return take_reports();
  };
  CHECK_CL(clWaitForEvents(1, write().address()));
  EXPECT_THAT(change_and_finish(0), is_quiet) << "after a wait";
  write();
  session.run(kernel("global int *p", "p[i] += 5;"), {{8}}, target);
  write();
  CHECK_CL(clEnqueueReadBuffer(session.queue, session.buffer(std::vector<int>{9}), CL_FALSE, 0, 4, source.data(), 0,
                               nullptr, nullptr));
  write();
  session.finish();
  EXPECT_THAT(take_reports(), is_quiet) << "by another command";
  const Event gate(create(clCreateUserEvent, session.context));
  write(gate);
  ++source[1];
  CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  session.finish();
  EXPECT_THAT(take_reports(), is_quiet) << "behind a user event";

  const size_t origin[3] = {}, region[] = {4, 2000, 1};
  const auto write_column = [&] {
    CHECK_CL(clEnqueueWriteBufferRect(session.queue, target, CL_FALSE, origin, origin, region, 8, 0, 8, 0,
                                      source.data(), 0, nullptr, nullptr));
  };
  write_column();
  EXPECT_THAT(change_and_finish(3), is_quiet) << "between rows";
  write_column();
  EXPECT_THAT(change_and_finish(3998), is_one("host-write", "clEnqueueWriteBufferRect"));
  write();
  EXPECT_THAT(change_and_finish(99'999), is_one("host-write", "host_faults_test.cpp"));
}

TEST_F(Host, RestrictArgumentsMustNotSeeEachOthersWrites) {
  const Memory p = session.zeros<int>(8);
  const std::string parameters = "global int *restrict a, global int *b";
  session.run(kernel(parameters, "a[i] = b[i] + 1; b[i + 4] = 2;"), {{4}}, p, p);
  session.run(kernel("global int *a, global int *b", "a[i] = 1; a[i] += b[i];"), {{4}}, p, p);
  EXPECT_THAT(take_reports(), is_quiet);
  session.run(kernel(parameters, "a[i] = 1; a[i] += b[i];"), {{4}}, p, p);
  EXPECT_THAT(take_reports(),
              is_one("restrict-alias", "read at offset 0 of 'b', which the launch has written through 'a'"));
}

TEST_F(Host, BytesStayExactWhenTheirShadowIsPacked) {
  constexpr size_t size = 400'000;
  const Kernel bytes = kernel("global char *p, uint twice", "p[i] += 1; if (i == twice) p[i - 1001] = 9;");
  session.run(bytes, {{size}}, session.zeros<char>(size), ~0U);
  EXPECT_THAT(take_reports(), is_quiet);
  session.run(bytes, {{size}}, session.zeros<char>(size), 399'000U);
  EXPECT_THAT(take_reports(),
              testing::Contains(testing::Field(&Report::text, testing::HasSubstr("offset 397999 of 'p'"))));
}

/// The second situation: one buffer as both `a` and `c`, launched again and again without a wait.
class RepeatedSums : public Host {
protected:
  std::vector<Report> run(const std::string &stride, cl_command_queue_properties properties, int launches) {
    const Kernel add = kernel("global int *a, global int *b, global int *c",
                              "for (; i < 100; i += " + stride + ")\nc[i] = a[i] + b[i];");
    const Memory ones = session.buffer(std::vector<int>(100, 1));
    const Queue own = queue(properties);
    set_arguments(add, sums, ones, sums);
    for (int count = 0; count < launches; ++count) launch(own, add, 32);
    CHECK_CL(clFinish(own));
    return take_reports();
  }

  Memory sums = session.zeros<int>(100);
};

TEST_F(RepeatedSums, HaveNoRace) {
  EXPECT_THAT(run("get_global_size(0)", 0, 4096), is_quiet);
  EXPECT_EQ(session.read<int>(sums), std::vector<int>(100, 4096));
}

TEST_F(RepeatedSums, RaceWithAStrideOfOne) {
  const std::vector<Report> reports = run("1", 0, 4);
  ASSERT_FALSE(reports.empty());
  for (const Report &report : reports)
    EXPECT_THAT(std::pair(report.kind, report.lines), testing::Pair("data-race", ElementsAre(3)));
}

TEST_F(RepeatedSums, RaceOutOfOrder) {
  const std::vector<Report> reports = run("get_global_size(0)", CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 8);
  ASSERT_FALSE(reports.empty());
  for (const Report &report : reports)
    EXPECT_THAT(std::pair(report.kind, report.lines), testing::Pair("command-race", ElementsAre(3)));
}

TEST_F(Host, AnyOrderBetweenCommandsCounts) {
  const Queue second = queue(), loose = queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Kernel step = kernel("global int *p", "p[i] += 1;");
  const Memory p = session.zeros<int>(8);
  set_arguments(step, p);
  const auto finish_all = [&] {
    for (cl_command_queue each : {session.queue.get(), second.get(), loose.get()}) CHECK_CL(clFinish(each));
    return take_reports();
  };
  launch(session.queue, step, 4), launch(second, step, 4, 4);
  EXPECT_THAT(finish_all(), is_quiet) << "apart";
  launch(loose, step, 8, 0, launch(second, step, 8, 0, launch(session.queue, step, 8)));
  EXPECT_THAT(finish_all(), is_quiet) << "events";
  CHECK_CL(clWaitForEvents(1, launch(second, step, 8).address()));
  launch(loose, step, 8);
  CHECK_CL(clEnqueueBarrier(loose));
  launch(loose, step, 8);
  EXPECT_THAT(finish_all(), is_quiet) << "a wait and a barrier";
  const Event gate(create(clCreateUserEvent, session.context));
  launch(second, step, 8, 0, gate), launch(session.queue, step, 8);
  session.finish();
  CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(finish_all(), is_quiet) << "a user event";

  launch(second, step, 8);
  session.read<int>(p);
  EXPECT_THAT(finish_all(), is_one("command-race", "read by clEnqueueReadBuffer"));
  void *mapped = create(clEnqueueMapBuffer, session.queue, p, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr);
  CHECK_CL(clEnqueueUnmapMemObject(session.queue, p, mapped, 0, nullptr, nullptr));
  launch(second, step, 8);
  EXPECT_THAT(finish_all(), is_one("command-race", "write by clEnqueueUnmapMemObject"));
}

TEST_F(Host, ThreadsThatShareAnInOrderQueueDoNotRace) {
  const Memory p = session.zeros<int>(16);
  const auto write = [&] {
    const int values[16] = {};
    for (int i = 0; i < 4000; ++i)
      EXPECT_EQ(clEnqueueWriteBuffer(session.queue, p, CL_TRUE, 0, sizeof values, values, 0, nullptr, nullptr),
                CL_SUCCESS);
  };
  {
    const std::jthread threads[] = {std::jthread(write), std::jthread(write), std::jthread(write)};
  }
  EXPECT_THAT(take_reports(), is_quiet);
}

TEST_F(Host, MisuseNamesTheHostsLine) {
  const std::string place = "host_faults_test.cpp:" + std::to_string(__LINE__ + 1);
  EXPECT_EQ(clSetKernelArg(copier(), 9, 0, nullptr), CL_INVALID_ARG_INDEX);
  EXPECT_THAT(take_reports(), testing::AllOf(is_one("api-misuse", place), is_one("api-misuse", "(copier(), 9, 0")));
}

TEST_F(Host, MisuseIsExplainedAndProbingIsNot) {
  const Kernel by_value = kernel("S s", "", "typedef struct { int n; float3 a, b; } S;");
  const char bytes[28] = {};
  EXPECT_EQ(clSetKernelArg(by_value, 0, sizeof bytes, bytes), CL_INVALID_ARG_SIZE);
  EXPECT_THAT(take_reports(),
              testing::AllOf(is_one("api-misuse", "takes 48 bytes, not 28"), is_one("api-misuse", "layout mismatch")));
  cl_uint answer = 0;
  constexpr cl_device_info nvidia_compute_capability = 0x4000;
  EXPECT_EQ(clGetDeviceInfo(session.device, nvidia_compute_capability, sizeof answer, &answer, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceIDs(runnel_platform(), CL_DEVICE_TYPE_CUSTOM, 0, nullptr, &answer), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(clCreateKernel(session.build("kernel void k() {}"), "_source", nullptr), nullptr);
  EXPECT_THAT(take_reports(), is_quiet);
}

} // namespace
} // namespace runnel::test
