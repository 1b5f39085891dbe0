// Runs of operations that share one test for rare operands, against the host's results. These run on a GPU too.
#include "common/harness.h"
#include "seeds.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace runnel::test {
namespace {

template <class Real> bool agree(Real a, Real b) { return a == b || (std::isnan(a) && std::isnan(b)); }

/// A loop of random minima and maxima over some variables, of which the first starts as a number.
template <class Real> void check_extremes(const char *type, unsigned seed) {
  constexpr size_t items = 1024, variables = 7, trips = 3;
  struct Step {
    size_t result, left, right;
    bool is_minimum;
  };
  std::mt19937 random(seed);
  std::vector<Step> steps(2 + random() % 24);
  std::string body;
  for (Step &step : steps) {
    step = {1 + random() % (variables - 1), random() % variables, random() % variables, random() % 2 == 0};
    body += fmt::format("v[{}] = {}(v[{}], v[{}]);\n", step.result, step.is_minimum ? "fmin" : "fmax", step.left,
                        step.right);
  }
  const std::string source = fmt::format(R"(kernel void k(global {0} *out, global const {0} *in, global int *trips) {{
      int i = get_global_id(0), n = get_global_size(0);
      {0} v[{1}] = {{-2}};
      for (int k = 1; k < {1}; k++) v[k] = in[k * n + i];
      for (int trip = 0; trip < trips[0]; trip++) {{ {2} v[0] = fmax(v[1], v[0]); v[1] = in[trip * n + i]; }}
      for (int k = 0; k < {1}; k++) out[k * n + i] = v[k];
    }})",
                                         type, variables, body);

  // The first tiles have no NaN, and the last ones little else.
  std::vector<Real> in(variables * items), expected(in.size());
  for (size_t index = 0; index < in.size(); ++index) {
    const size_t nans = std::max(index % items, items / 4) - items / 4;
    const Real size = random() % (items * items) < nans * nans ? NAN : random() % 50 ? random() % 9 : INFINITY;
    in[index] = random() % 2 ? size : -size;
  }
  for (size_t item = 0; item < items; ++item) {
    const auto v = [&](size_t k) -> Real & { return expected[k * items + item]; };
    for (size_t k = 0; k < variables; ++k) v(k) = k ? in[k * items + item] : -2;
    for (size_t trip = 0; trip < trips; ++trip) {
      for (const auto &[result, left, right, is_minimum] : steps)
        v(result) = is_minimum ? std::fmin(v(left), v(right)) : std::fmax(v(left), v(right));
      v(0) = std::fmax(v(1), v(0));
      v(1) = in[trip * items + item];
    }
  }
  const Session session;
  const Memory out = session.zeros<Real>(in.size());
  session.run(session.kernel(source, "k"), {{items}}, out, session.buffer(in),
              session.buffer(std::vector<cl_int>{trips}));
  EXPECT_TRUE(std::ranges::equal(session.read<Real>(out), expected, agree<Real>)) << "seed " << seed << '\n' << source;
}

TEST(RareOperands, MinimaAndMaximaIgnoreNans) {
  for (unsigned seed = 1; seed <= last_seed() / 2; ++seed)
    seed % 3 ? check_extremes<float>("float", seed) : check_extremes<double>("double", seed);
}

TEST(RareOperands, QuotientsOfOneDivisorAreRoundedCorrectly) {
  constexpr size_t items = 1 << 16;
  std::mt19937 random(1);
  // Fractions near all ones or all zeros are the hard ones. Later items reach every exponent.
  const auto number = [&](size_t item) {
    const uint32_t fractions[] = {static_cast<uint32_t>(random()), 0x7fffff - static_cast<uint32_t>(random() % 4),
                                  static_cast<uint32_t>(random() % 4)};
    const uint32_t reach = 1 + item * 300 / items, step = random() % reach;
    const uint32_t exponent = std::clamp<int>(static_cast<int>(127 + step - reach / 2), 0, 255);
    return std::bit_cast<float>(static_cast<uint32_t>(random() << 31) | exponent << 23 |
                                (fractions[random() % 3] & 0x7fffff));
  };
  std::vector<float> in(4 * items), expected(in.size());
  for (size_t index = 0; index < in.size(); ++index) in[index] = number(index / 4);
  for (size_t index = 0; index < in.size(); ++index)
    expected[index] = (index % 4 == 3 ? expected[index - 1] : in[index]) / in[index | 3];
  const Session session;
  const Memory out = session.zeros<float>(in.size());
  session.run(session.kernel(R"(kernel void k(global float4 *out, global const float4 *in) {
      float4 v = in[get_global_id(0)];
      float3 q = v.xyz / v.w;
      out[get_global_id(0)] = (float4)(q, q.z / v.w);
    })",
                             "k"),
              {{items}}, out, session.buffer(in));
  EXPECT_TRUE(std::ranges::equal(session.read<float>(out), expected, [](float a, float b) {
    return agree(a, b) && (a != 0 || std::signbit(a) == std::signbit(b));
  }));
}

/// A float cannot tell the doubles next to a tie from the tie, so rounding to one first would go wrong.
TEST(RareOperands, ADoubleIsRoundedToAHalfOnlyOnce) {
  constexpr cl_ushort infinity = 0x7c00, minus = 0x8000;
  const auto value_of = [](cl_ushort half) {
    return std::ldexp(half % 1024 + (half < 1024 ? 0 : 1024), std::max(half / 1024, 1) - 25);
  };
  std::vector<double> in{1e-300, -1e-40, 1e300, -HUGE_VAL};
  std::vector<cl_ushort> expected{0, minus, infinity, minus | infinity};
  for (cl_ushort below = 0; below < infinity; ++below) {
    const cl_ushort above = below + 1;
    const double tie = (value_of(below) + value_of(above)) / 2;
    in.insert(in.end(), {std::nextafter(tie, 0), tie, std::nextafter(tie, HUGE_VAL), -tie * (1 + 0x1p-30)});
    expected.insert(expected.end(), {below, below % 2 ? above : below, above, static_cast<cl_ushort>(minus | above)});
  }
  const Session session;
  const Memory out = session.zeros<cl_ushort>(in.size());
  session.run(session.kernel(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global half *out, global const double *in) { out[get_global_id(0)] = in[get_global_id(0)]; })",
                             "k"),
              {{in.size()}}, out, session.buffer(in));
  EXPECT_EQ(session.read<cl_ushort>(out), expected);
}

} // namespace
} // namespace runnel::test
