// What needs a real card: generated code, compared with the CPU device where both can run it.
#include "capabilities.h"
#include "kernels.h"

#include <CL/cl_ext.h>

#include <numeric>

namespace runnel::test {
namespace {

using Card = OnGpu;

std::vector<cl_uint> ramp(size_t count) {
  std::vector<cl_uint> values(count);
  for (cl_uint state = 1; cl_uint &value : values) value = (state = state * 1664525 + 1013904223) >> 8;
  return values;
}

/// Launches often enough for the code to be specialised, and returns `out`.
std::vector<cl_uint> result_on(const Session &on, const std::string &body, const Range &range, bool in_place,
                               const std::string &options = "") {
  const size_t items = std::reduce(range.global.begin(), range.global.end(), size_t{1}, std::multiplies<>());
  const Memory out = on.buffer(ramp(items)), in = on.buffer(ramp(items + 256));
  const Kernel kernel = on.kernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                                  "kernel void run(global uint *out, global const uint *in, int width, int n) {"
                                  "size_t i = get_global_linear_id(); int x = get_global_id(0), y = get_global_id(1);" +
                                      body + "}",
                                  "run", "-cl-std=CL3.0 " + options);
  for (int launch = 0; launch < 4; ++launch)
    on.run(kernel, range, out, in_place ? out : in, static_cast<int>(range.global[0]), static_cast<int>(items - 77));
  return on.read<cl_uint>(out);
}

TEST_F(Card, InterleavedWorkItemsGiveTheCpusResults) {
  const char *const bodies[] = {
      "if (i < n) out[i] = out[i] * 3 + in[i];",
      "if (x * 7 < y + width) out[i] += in[i]; else out[i] ^= x;",
      "if (__builtin_expect(in[i] % 64 == 0, 0)) out[i] = out[i] / (in[i] | 1); else out[i] += y;",
      "uint sum = 0; for (int k = 0; k < width % 9; k++) if (x + k < width) sum += k * in[i]; out[i] += sum;",
      "out[i] += 1; if (x > 3) out[i] *= in[i];",
  };
  const Range ranges[] = {
      {{1'000'003}}, {{1031, 1013}}, {{1024, 1022}, {16, 2}}, {{101, 103, 107}}, {{1031, 1013}, {}, {5, 9}}};
  const Session gpu = session(), cpu(0, cpu_device());
  for (const char *body : bodies)
    for (const Range &range : ranges) {
      const bool in_place = &range == &ranges[1] && body == bodies[0];
      EXPECT_TRUE(result_on(gpu, body, range, in_place) == result_on(cpu, body, range, in_place))
          << body << " over " << range.global[0];
    }
}

TEST_F(Card, CodeThatLlvmOrTheAssemblerWouldGetWrongMatchesTheCpu) {
  const char *const bodies[] = {
      "((global uchar *)out)[4 * i] = as_uint(in[i] * 0.37f); ((global ushort *)out)[2 * i + 1] = as_uint(in[i] + "
      "0.5f);",
      "out[i] = (in + 128)[(char)(x + 119u)];",
      "if (i % 4 == 0) *(global uint3 *)(out + i) = (uint3)(in[i], 1, 2);",
      "out[i] = as_ulong(in[i] * 0.37);",
      "out[i] = __builtin_fmodf(in[i] * 1e9f, 977) + (uint)(__builtin_pow(x % 5, 3) + __builtin_log2(8.0) + 0.5);",
      "((global uchar *)out)[4 * i] = as_ushort((half)(in[i] % 99) * (half)0.3f);",
      "local int l[2]; local int *p = in[i] & 1 ? l : 0; int *volatile g = p; out[i] = 2 * !g + !(local int *)g;",
      "uint w = in[i]; out[i] = (float)(w >> 8 & 255) + (float)(w >> 16) * 3 + (float)(w >> 4 & 255) + (float)(w & "
      "15);",
      "float f = as_float(in[i] * 251); out[i] = (int)f + 3 * (uint)f + 5 * (ushort)f + 7 * (long)f + (ulong)(f * "
      "1.0);",
      "float f = in[i] % 9 ? in[i] * 0.01f - 9e4f : NAN; out[i] = convert_uchar_rte(f) + 3 * convert_short_rtn(f) + "
      "5 * convert_uint_rtp(f) + 7 * convert_char_sat(f);",
      "uint v = x, u = 1; for (int j = INT_MAX - x % 4u; j != -INT_MAX; j++) v += j, u -= in[0]; out[i] = v * u;",
      "uint v = x, from = INT_MAX - in[i] % 40; for (uint j = from; j < from + in[0] % 9 + 50; j++) v = v * 3 + j; "
      "out[i] = v;",
      "uint v = x, from = INT_MAX - in[i] % 90; for (uint j = from; j <= from + in[0] % 9 + 150; j += 3) v = v * 3 + "
      "j; "
      "out[i] = v;",
      "uint a = in[i] * 977, b = in[i + 1] * 33331; out[i] = abs_diff((char)a, (char)b) + 3 * abs_diff((ushort)a, "
      "(ushort)b) + 5 * abs_diff((int)a, (int)b) + 7 * abs_diff(a, b) + 11 * abs((uchar)a - (uchar)b);",
      "int a = in[i], b = in[i + 1], c = in[i + 2]; out[i] = min(min(a, -b), c) + 3 * max(max(-a, b - c), -c);",
      "int a = in[i] % 99 - 50; out[i] = max((int)abs(a), x) + 3 * max(max(a, -a), 7) + 5 * min(min(in[i], -in[1]), "
      "-1u * x);",
      "short a = in[i], b = in[i + 1]; out[i] = min(min(a, (short)-width), b) + 3 * max(max(a, (short)-b), (short)x);",
      "short a = in[i] << 14, b = abs(a); char c = in[i] << 6, d = abs(c); out[i] = b % 3 + 7 * (b >> 9) + 5 * (d / "
      "3);",
      "ulong v = x, from = LONG_MAX - in[i] % 40; for (ulong j = from; j < from + in[0] % 9 + 50; j++) v = v * 3 + j; "
      "out[i] = v;",
      "local int l[2]; l[0] = l[1] = 0; barrier(CLK_LOCAL_MEM_FENCE); for (int done = 0; !done;) if (!atomic_xchg(l, "
      "1)) "
      "{ atomic_inc(l + 1); atomic_xchg(l, 0); done = 1; } barrier(CLK_LOCAL_MEM_FENCE); out[i] = l[1] == "
      "get_local_size(0);",
      "int big = INT_MAX - 9 + x; out[i] = (big + 1 > big) + (in + 128)[(char)big] + (long)(big * 3) / 7;",
  };
  const Session gpu = session(), cpu(0, cpu_device());
  for (const char *body : bodies)
    for (const char *options : {"", "-cl-opt-disable"})
      EXPECT_EQ(result_on(gpu, body, {{64}}, false, options), result_on(cpu, body, {{64}}, false))
          << body << " " << options;
}

/// Each ends its process's use of the card unless it is guarded.
[[noreturn]] void stray_under_guards() {
  setenv("RUNNEL_GPU_GUARDS", "always", 1);
  const std::pair<const char *, cl_int> cases[] = {
      {"out[4 + x] = 1; out[0] = 7 + out[-1 - x];", CL_SUCCESS},
      {"out[0] = out[far];", CL_OUT_OF_RESOURCES},
      {"atomic_inc(x ? out : out - far);", CL_OUT_OF_RESOURCES},
      {"none[x] = 1;", CL_OUT_OF_RESOURCES},
      {"*(global int *)((global char *)out + 1 + x) = 1;", CL_OUT_OF_RESOURCES},
      {"local int own[8]; own[far >> 8] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[0] = own[x];", CL_OUT_OF_RESOURCES},
      {"given[far >> 8] = 1;", CL_OUT_OF_RESOURCES},
      {"int own[64]; own[x] = x; own[far >> 8] = 1; out[0] = own[out[1]];", CL_OUT_OF_RESOURCES},
      {"constant int table[] = {1, 2, 4}; out[0] = table[far];", CL_OUT_OF_RESOURCES}};
  for (const auto &[body, expected] : cases) {
    EXPECT_TRUE(eventually([] { return is_available(gpus().front()); }));
    const Session on(0, gpus().front());
    const Kernel kernel = on.kernel(std::string("kernel void run(global int *out, global int *none, local int *given, "
                                                "long far) { int x = get_global_id(0);") +
                                        body + "}",
                                    "run");
    const Memory out = on.zeros<cl_int>(4);
    set_arguments(kernel, out, Memory(), Local{64}, cl_long{1} << 36);
    CHECK_CL(launch_unobserved(on, kernel, 1));
    EXPECT_EQ(clFinish(on.queue), expected) << body;
    if (expected == CL_SUCCESS) EXPECT_EQ(on.read<cl_int>(out)[0], 7);
  }
  std::exit(testing::Test::HasFailure());
}

TEST_F(Card, GuardsKeepEveryKindOfStrayAccessFromTheHardware) {
  EXPECT_EXIT(stray_under_guards(), testing::ExitedWithCode(0), "");
}

TEST_F(Card, HasEveryCapabilityThatItReports) {
  EXPECT_EQ(failing_capabilities(session()), std::vector<std::string>{});
}

TEST_F(Card, InlinePtxRunsAndItsErrorsReachTheBuildLog) {
  const Session on = session();
  const Memory out = on.zeros<float>(32);
  on.run(on.kernel(R"(kernel void run(global float *out) {
    uint lane; float other;
    asm("mov.u32 %0, %laneid;" : "=r"(lane));
    asm volatile("{ .reg .f32 t; shfl.sync.bfly.b32 t, %1, %2, 31, -1; add.f32 %0, t, t; }" : "=f"(other) : "f"((float)lane), "n"(1));
    asm volatile("st.global.f32 [%0], %1;" :: "l"(out + lane), "f"(other) : "memory");
  })",
                   "run"),
         {{32}, {32}}, out);
  for (int lane = 0; const float value : on.read<float>(out)) EXPECT_EQ(value, 2 * (lane++ ^ 1));
  const Program wrong = on.program("kernel void run() { asm(\"frobnicate;\"); }");
  EXPECT_EQ(clBuildProgram(wrong, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_NE(on.build_log(wrong).find("frobnicate"), std::string::npos) << on.build_log(wrong);
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, on.device, CL_DEVICE_WARP_SIZE_NV), 32U);
}

TEST_F(Card, InlinePtxHasTheInstructionsOfItsOwnArchitecture) {
  const Session on = session();
  if (info<cl_uint>(clGetDeviceInfo, on.device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) != 9) GTEST_SKIP();
  EXPECT_NO_THROW(on.build(R"(kernel void run() { asm volatile("wgmma.fence.sync.aligned;"); })"));
}

TEST_F(Card, AllTheReportedLocalMemoryCanBeUsed) {
  const Session on = session();
  const cl_uint own = 50'000 / 4,
                given = info<cl_ulong>(clGetDeviceInfo, on.device, CL_DEVICE_LOCAL_MEM_SIZE) / 4 - own - 1;
  const Memory out = on.zeros<cl_uint>(1);
  on.run(on.kernel(R"(kernel void run(global uint *out, local uint *one, local uint *given, uint count) {
    local uint own[50000 / 4];
    uint l = get_local_id(0), sum = 0;
    for (uint i = l; i < count; i += 1024) given[i] = 1;
    for (uint i = l; i < 50000 / 4; i += 1024) own[i] = 2;
    if (l == 0) *one = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 1023 - l; i < count; i += 1024) sum += given[i];
    for (uint i = 1023 - l; i < 50000 / 4; i += 1024) sum += own[i];
    *out = work_group_reduce_add(sum) + *one;
  })",
                   "run", "-cl-std=CL3.0"),
         {{1024}, {1024}}, out, Local{4}, Local{size_t{4} * given}, given);
  EXPECT_EQ(on.read<cl_uint>(out)[0], given + 2 * own + 3);
}

// See devices/cuda/pinned_ids.h.
TEST_F(Card, AKernelThatSpillsKeepsItsIds) {
  constexpr cl_uint values = 300, trips = 3, items = 16 * 8 * 4;
  const Session on = session();
  const Memory out = on.zeros<cl_uint>(items);
  on.run(on.kernel(R"(kernel void run(global uint *out, global const uint *trips) {
    uint id = get_global_id(0) + 16 * get_global_id(1) + 128 * get_global_id(2), v[300], sum = 0;
    #pragma unroll
    for (uint i = 0; i < 300; i++) v[i] = id + i;
    for (uint trip = 0; trip < *trips; trip++) {
      #pragma unroll
      for (uint i = 0; i < 300; i++) v[i] = v[i] * v[(i + 151) % 300] + id;
    }
    #pragma unroll
    for (uint i = 0; i < 300; i++) sum += v[i];
    out[id] = sum;
  })",
                   "run"),
         {{16, 8, 4}, {8, 4, 2}}, out, on.buffer(std::vector{trips}));
  std::vector<cl_uint> expected(items), v(values);
  for (cl_uint id = 0; id < items; ++id) {
    for (cl_uint i = 0; i < values; ++i) v[i] = id + i;
    for (cl_uint step = 0; step < trips * values; ++step)
      v[step % values] = v[step % values] * v[(step + 151) % values] + id;
    for (const cl_uint value : v) expected[id] += value;
  }
  EXPECT_EQ(on.read<cl_uint>(out), expected);
}

TEST_F(Card, KernelsShareVariablesThatPointAtEachOther) {
  const Session on = session();
  const Program program = on.build(R"(
    typedef struct link { constant struct link *next; int value; } link;
    extern constant link ring[2];
    constant link ring[2] = {{&ring[1], 5}, {&ring[0], 7}};
    global int counts[3] = {1, 2, 3};
    global int *global last = &counts[2];
    constant link *global cursor = ring;
    kernel void advance() { cursor = cursor->next; *last += cursor->value; }
    kernel void look(global int *out) { *out = counts[2] * 10 + (cursor == &ring[1]); })",
                                   "-cl-std=CL3.0");
  const Memory out = on.zeros<cl_int>(1);
  for (int i = 0; i < 3; ++i) on.run(Kernel(create(clCreateKernel, program, "advance")), {{1}});
  on.run(Kernel(create(clCreateKernel, program, "look")), {{1}}, out);
  EXPECT_EQ(on.read<cl_int>(out)[0], 221);
}

TEST_F(Card, PrintfKeepsWholeCallsWhenItsBufferOverflows) {
  const Session on = session();
  const Kernel kernel = on.kernel(R"(kernel void run(global int *failures) {
    if (printf("%*d %s%% %v2hlf\n", 3, 7, get_global_id(0) < 1 << 30 ? "yes" : "no", (float2)(1, 2))) atomic_inc(failures);
  })",
                                  "run");
  const Memory failures = on.zeros<cl_int>(1);
  testing::internal::CaptureStdout();
  on.run(kernel, {{200'000}}, failures);
  const std::string printed = testing::internal::GetCapturedStdout();
  const int lost = on.read<cl_int>(failures)[0];
  std::string expected;
  for (int line = lost; line < 200'000; ++line) expected += "  7 yes% 1.000000,2.000000\n";
  EXPECT_TRUE(lost > 0 && lost < 100'000) << lost;
  EXPECT_TRUE(printed == expected) << printed.substr(0, 100);
}

} // namespace
} // namespace runnel::test
