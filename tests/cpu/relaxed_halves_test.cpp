// Under relaxed math, halves may be computed as floats. Small whole numbers are exact in both.
#include "common/harness.h"
#include "seeds.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace runnel::test {
namespace {

/// Computes in the type T4, and keeps each variable within 30 so that no product rounds.
std::string random_kernel(unsigned seed) {
  constexpr const char *statements[] = {"{0} = {1} * {2} + {0};",
                                        "{0} = mad({1}, {2}, -{0});",
                                        "{0} = fma({1}, {2}, (T4)(3));",
                                        "{0} = {1}.x > {2}.y ? {1} - {2} : {0};",
                                        "{0} = select({0} + {1}, {2}, {0} < {1});",
                                        "{0}.z += {1}.w * {2}.x;",
                                        "{0} = ({1} + {2}).wzxx;",
                                        "{0} += ({1} - {2}).y;",
                                        "if ((i + trip) % 3) {0} -= {1};",
                                        "{0}.y = (float)({1}.x * {2}.x) + trip;",
                                        "kept[i % 2] = {0} + {1}; {0} = kept[trip % 2] - {2};",
                                        "{0} = difference({1} + {0}, {2});"};
  std::mt19937 random(seed);
  std::string body;
  for (unsigned count = 2 + random() % 8; count; --count) {
    const auto variable = [&] { return fmt::format("v[{}]", random() % 3); };
    const std::string result = variable(), left = variable(), right = variable();
    body += fmt::format(fmt::runtime(statements[random() % std::size(statements)]), result, left, right);
    body += fmt::format("\nif (any(fabs({0}) > 30)) {0} = convert_T4(convert_int4({0}) % 7);\n", result);
  }
  return fmt::format(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    __attribute__((noinline)) T4 difference(T4 a, T4 b) {{ return a - b; }}
    kernel void k(global int4 *out, int trips) {{
      int i = get_global_id(0);
      T4 v[3], kept[2] = {{0, 1}};
      for (int k = 0; k < 3; k++) v[k] = convert_T4((i * (int4)(1, 3, 5, 7) >> k) % 9 - 4);
      for (int trip = 0; trip < trips + i % 2; trip++) {{ {} }}
      for (int k = 0; k < 3; k++) out[3 * i + k] = convert_int4(v[k]);
    }})",
                     body);
}

TEST(RelaxedHalves, AgreeWithStrictFloatsWhereNothingRounds) {
  constexpr size_t items = 256;
  const Session session;
  for (unsigned seed = 1; seed <= last_seed() / 2; ++seed) {
    const std::string source = random_kernel(seed);
    const auto results = [&](const char *type, const char *math) {
      const Memory out = session.zeros<cl_int4>(3 * items);
      const std::string options = fmt::format("-DT4={0}4 -Dconvert_T4=convert_{0}4 {1}", type, math);
      session.run(session.kernel(source, "k", options), {{items}}, out, cl_int{3});
      return session.read<cl_int>(out);
    };
    EXPECT_EQ(results("half", "-cl-fast-relaxed-math"), results("float", "")) << "seed " << seed << '\n' << source;
  }
}

TEST(RelaxedHalves, ConversionsAndVolatileVariablesStillRound) {
  const Session session;
  const Memory out = session.zeros<cl_int2>(64);
  session.run(session.kernel(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global int2 *out, float large) {
      int i = get_global_id(0);
      half converted = large + 0.75f + 2 * i;
      volatile half sum = converted + 0.75h;
      out[i] = (int2)((converted - (half)large) * 4, (sum - converted) * 4);
    })",
                             "k", "-cl-fast-relaxed-math"),
              {{64}}, out, 2048.0F);
  const std::vector<cl_int> results = session.read<cl_int>(out);
  for (size_t item = 0; item < 64; ++item) {
    EXPECT_EQ(results[2 * item], 8 * item);
    EXPECT_EQ(results[2 * item + 1], 0);
  }
}

TEST(RelaxedHalves, SoDoConversionsOfArithmeticOnWidenedHalves) {
  const Session session;
  const Memory out = session.zeros<float>(4);
  session.run(session.kernel(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global float *out, float x) {
      half a = x, kept;
      out[0] = (half)((float)a * (float)a);
      out[1] = convert_half_rte((float)a * a);
      out[2] = (half)fma((float)a, (float)a, -0.25f);
      vstore_half((float)a * a, 0, &kept);
      out[3] = vload_half(0, &kept);
    })",
                             "k", "-cl-fast-relaxed-math"),
              {{1}}, out, 65.0F);
  EXPECT_EQ(session.read<float>(out), std::vector<float>(4, 65 * 65 - 1));
}

} // namespace
} // namespace runnel::test
