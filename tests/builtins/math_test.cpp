#include "common/harness.h"
#include "expression_check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <numbers>

namespace runnel::test {
namespace {

constexpr Exact pi = std::numbers::pi_v<Exact>;
constexpr double either_zero = 0;

bool is_odd(Exact x) { return fabsl(fmodl(x, 2)) == 1; }

Exact sinpi(Exact x) {
  const Exact whole = rintl(x), result = sinl(pi * (x - whole));
  if (result == 0) return copysignl(0, x);
  return is_odd(whole) ? -result : result;
}

Exact cospi(Exact x) {
  const Exact whole = rintl(x), result = sinl(pi * (0.5L - fabsl(x - whole)));
  return (is_odd(whole) ? -result : result) + 0;
}

Exact powr(Exact x, Exact y) { return std::isnan(y * logl(x)) ? NAN : powl(fabsl(x), y); }

Exact rootn(Exact x, Exact n) {
  if (n == 0 || (x < 0 && !is_odd(n))) return NAN;
  const Exact root = powl(fabsl(x), 1 / n);
  return is_odd(n) ? copysignl(root, x) : root;
}

Exact by_magnitude(Exact x, Exact y, Exact (*choose)(Exact, Exact)) {
  if (std::isnan(x) || std::isnan(y) || fabsl(x) == fabsl(y)) return choose(x, y);
  return choose(fabsl(x), fabsl(y)) == fabsl(x) ? x : y;
}

Exact next_after(const Type &type, Exact x, Exact y) {
  if (std::isnan(x) || std::isnan(y)) return NAN;
  if (x == y) return y;
  if (std::isinf(x)) return copysignl(type.highest(), x);
  return x < y ? type.rounded(x + type.ulp_at(x) / 4, ceill) : type.rounded(x - type.ulp_at(x) / 4, floorl);
}

Exact fraction(const Type &type, Exact x) {
  if (x == 0 || std::isinf(x)) return copysignl(0, x);
  return std::min(type.rounded(x - floorl(x)), 1 - type.ulp_at(0.5));
}

Exact low_quotient_bits(Exact x, Exact y) {
  if (std::isnan(remainderl(x, y))) return 0;
  if (std::isinf(y)) return 0;
  const Exact reduced = fmodl(x, 128 * y);
  return fmodl(rintl((reduced - remainderl(reduced, y)) / y), 128) + 0;
}

Exact exponent_of(Exact x) { return x != 0 && std::isfinite(x) ? ilogbl(x) + 1 : 0; }

Exact gamma_sign(Exact x) { return x > 0 ? 1 : x == floorl(x) ? 0 : is_odd(floorl(x)) ? -1 : 1; }

/// Gives a built-in's second result, which it stores through a pointer.
std::string stored(const char *type, const char *call) {
  return std::string("({ WIDE(") + type + ") second; " + call + ", &second); second; })";
}

class Math : public testing::TestWithParam<Type> {
protected:
  /// The specification's bound.
  static double ulps(double bound, double for_half = 2) { return GetParam().bits == 16 ? for_half : bound; }

  /// Half the random pairs have a power in range, which is where an error in the logarithm shows.
  static ExpressionCheck with_powers_in_range(const Type &exponent_type) {
    const Type &type = GetParam();
    ExpressionCheck check(type, 20000);
    ValueSampler sampler(exponent_type);
    check.operand_types[1] = exponent_type;
    for (size_t i = 0; i < check.operands.size(); i++) {
      auto &[x, y, z] = check.operands[i];
      if (i % 2 && i > 5000) y = sampler.between(-type.max_exponent(), type.max_exponent()) / log2l(fabsl(x));
      y = exponent_type.is_real() ? type.rounded(y)
          : std::isnan(y)         ? 0
                                  : std::clamp<Exact>(rintl(y), INT_MIN, INT_MAX) + 0;
    }
    return check;
  }

  const Type type = GetParam();
};

#define UNARY(name, bound) {#name "(x)", type, REFERENCE(name##l(x)), bound}
#define BINARY(name, bound) {#name "(x, y)", type, REFERENCE(name##l(x, y)), bound}

TEST_P(Math, ExponentialsAndLogarithms) {
  EXPECT_EQ(ExpressionCheck(type, 20000)
                .failures({UNARY(exp, ulps(3)), UNARY(exp2, ulps(3)), UNARY(exp10, ulps(3)), UNARY(expm1, ulps(3)),
                           UNARY(log, ulps(3)), UNARY(log2, ulps(3)), UNARY(log10, ulps(3)), UNARY(log1p, 2),
                           UNARY(sinh, ulps(4)), UNARY(cosh, ulps(4)), UNARY(tanh, ulps(5)), UNARY(asinh, ulps(4)),
                           UNARY(acosh, ulps(4)), UNARY(atanh, ulps(5))}),
            "");
}

TEST_P(Math, Trigonometry) {
  EXPECT_EQ(ExpressionCheck(type, 20000)
                .failures({
                    UNARY(sin, ulps(4)),
                    UNARY(cos, ulps(4)),
                    UNARY(tan, ulps(5)),
                    UNARY(asin, ulps(4)),
                    UNARY(acos, ulps(4)),
                    UNARY(atan, ulps(type.bits == 32 ? 1.6 : 5)), // PyOpenCL's tests need a float within 2.
                    BINARY(atan2, ulps(6)),
                    {"sinpi(x)", type, REFERENCE(sinpi(x)), ulps(4)},
                    {"cospi(x)", type, REFERENCE(cospi(x)), ulps(4)},
                    {"tanpi(x)", type, REFERENCE(sinpi(x) / cospi(x)), ulps(6)},
                    {"asinpi(x)", type, REFERENCE(asinl(x) / pi), ulps(5)},
                    {"acospi(x)", type, REFERENCE(acosl(x) / pi), ulps(5)},
                    {"atanpi(x)", type, REFERENCE(atanl(x) / pi), ulps(5)},
                    {"atan2pi(x, y)", type, REFERENCE(atan2l(x, y) / pi), ulps(6)},
                }),
            "");
}

TEST_P(Math, PowersAndRoots) {
  EXPECT_EQ(with_powers_in_range(type).failures({
                BINARY(pow, ulps(16, 4)),
                BINARY(hypot, ulps(4)),
                UNARY(cbrt, 2),
                UNARY(sqrt, 0.5),
                {"powr(x, y)", type, REFERENCE(powr(x, y)), ulps(16, 4)},
                {"rsqrt(x)", type, REFERENCE(1 / sqrtl(x)), ulps(2, 1)},
            }),
            "");
  EXPECT_EQ(with_powers_in_range(int_type).failures({
                {"pown(x, y)", type, REFERENCE(powl(x, y)), ulps(16, 4)},
                {"rootn(x, y)", type, REFERENCE(rootn(x, y)), ulps(16, 4)},
                {"ldexp(x, y)", type, REFERENCE(GetParam().rounded(ldexpl(x, static_cast<int>(y))))},
            }),
            "");
}

TEST_P(Math, SpecialFunctions) {
  EXPECT_EQ(ExpressionCheck(type, 10000)
                .failures({
                    UNARY(erf, ulps(16, 4)),
                    UNARY(erfc, ulps(16, 4)),
                    UNARY(tgamma, ulps(16, 4)),
                    // The specification sets no bound, and none in ulps holds near the negative roots.
                    {"lgamma(x)", type, REFERENCE(lgammal(x)), 16, static_cast<double>(16 * type.ulp_at(1))},
                    {"lgamma(fabs(x))", type, REFERENCE(lgammal(fabsl(x))), 16},
                    {stored("int", "lgamma_r(x"), int_type, REFERENCE(only_if(std::isfinite(x), gamma_sign(x)))},
                }),
            "");
}

TEST_P(Math, ExactFunctions) {
  const std::vector<Expression> expressions{
      UNARY(fabs, 0),
      UNARY(floor, 0),
      UNARY(ceil, 0),
      UNARY(trunc, 0),
      UNARY(rint, 0),
      UNARY(round, 0),
      UNARY(logb, 0),
      BINARY(fdim, 0.5),
      BINARY(fmod, 0),
      BINARY(remainder, 0),
      BINARY(copysign, 0),
      {"fmin(x, y)", type, REFERENCE(fminl(x, y)), 0, either_zero},
      {"fmax(x, y)", type, REFERENCE(fmaxl(x, y)), 0, either_zero},
      {"minmag(x, y)", type, REFERENCE(by_magnitude(x, y, fminl)), 0, either_zero},
      {"maxmag(x, y)", type, REFERENCE(by_magnitude(x, y, fmaxl)), 0, either_zero},
      {"nextafter(x, y)", type, REFERENCE(next_after(GetParam(), x, y))},
      {"ilogb(x)", int_type,
       REFERENCE(std::isnan(x) ? INT_MAX
                 : x == 0      ? INT_MIN
                               : ilogbl(x))},
      {"fract(x, &z)", type, REFERENCE(fraction(GetParam(), x))},
      {stored(type.name, "fract(x"), type, REFERENCE(floorl(x))},
      {"modf(x, &z)", type, REFERENCE(modfl(x, &z))},
      {stored(type.name, "modf(x"), type, REFERENCE(truncl(x))},
      {"({ WIDE(int) e; frexp(x, &e); })", type, REFERENCE(ldexpl(x, -static_cast<int>(exponent_of(x))))},
      {stored("int", "frexp(x"), int_type, REFERENCE(exponent_of(x))},
      {stored("int", "remquo(x, y"), int_type, REFERENCE(low_quotient_bits(x, y))},
  };
  ExpressionCheck check(type, 5000);
  for (const int width : {1, 3}) {
    check.width = width;
    EXPECT_EQ(check.failures(expressions), "");
  }
}

TEST_P(Math, VectorsAgreeWithScalars) {
  ExpressionCheck check(type);
  check.width = 16;
  check.options = "-cl-std=CL3.0";
  EXPECT_EQ(check.failures({BINARY(atan2, ulps(6)),
                            {"({ WIDE(" + std::string(type.name) + ") c, *generic_c = &c; sincos(x, generic_c); c; })",
                             type, REFERENCE(cosl(x)), ulps(4)}}),
            "");
}

TEST_P(Math, ExpectedValuesAreExact) {
  ExpressionCheck check(type, 0);
  check.operands.clear();
  for (int n = 1; n <= 12; n++) check.operands.push_back({Exact(n), 0, 0});
  EXPECT_EQ(check.failures({
                {"pow((T)2, x)", type, REFERENCE(exp2l(x))},
                {"pow(x, (T)3)", type, REFERENCE(x * x * x)},
                {"exp2(x)", type, REFERENCE(exp2l(x))},
                {"log2(exp2(x))", type, REFERENCE(x)},
                {"cbrt(x * x * x)", type, REFERENCE(x)},
                {"exp(y) * cos(y) * cosh(y) * erfc(y)", type, REFERENCE(1)},
                {"log(y + 1) + acos(y + 1) + acosh(y + 1)", type, REFERENCE(0)},
            }),
            "");
}

TEST_P(Math, FusedMultiplyAdd) {
  ExpressionCheck check(type, 20000);
  // Sums that cancel show the product's low digits.
  for (size_t i = 5000; i < check.operands.size(); i += 2)
    check.operands[i].z = type.rounded(-check.operands[i].x * check.operands[i].y);
  const auto reference = REFERENCE(GetParam().bits == 16   ? GetParam().rounded(x * y + z)
                                   : GetParam().bits == 32 ? std::fma(float(x), float(y), float(z))
                                                           : std::fma(double(x), double(y), double(z)));
  std::vector<Expression> expressions{{"fma(x, y, z)", type, reference}};
  if (type.bits > 16) {
    // What fma becomes on a CPU with no such instruction.
    check.preamble = "__attribute__((overloadable)) T __runnel_emulated_fma(T, T, T);";
    expressions.push_back({"__runnel_emulated_fma(x, y, z)", type, reference});
  }
  EXPECT_EQ(check.failures(expressions), "");
}

INSTANTIATE_TEST_SUITE_P(, Math, testing::ValuesIn(real_types), testing::PrintToStringParamName());

ExpressionCheck with_everyday_operands() {
  ExpressionCheck check(float_type, 0);
  ValueSampler sampler(float_type);
  check.operands = {{0, 1, 0}, {1, 2, 0}};
  for (int i = 0; i < 5000; i++)
    check.operands.push_back(
        {float_type.rounded(sampler.between(-pi, pi)), float_type.rounded(sampler.between(0, 9)), 0});
  return check;
}

TEST(QuickMath, NativeFunctionsKeepAboutSixDigits) {
  const bool is_cpu = info<cl_bool>(clGetDeviceInfo, default_device(), CL_DEVICE_HOST_UNIFIED_MEMORY);
  const double log_error_near_one = is_cpu ? 0 : 0x1p-21;
  EXPECT_EQ(with_everyday_operands().failures({
                {"native_sin(x)", float_type, REFERENCE(sinl(x)), 0, 1e-6},
                {"native_cos(x)", float_type, REFERENCE(cosl(x)), 0, 1e-6},
                {"native_tan(x / 4)", float_type, REFERENCE(tanl(x / 4)), 0, 2e-6},
                {"native_exp(x)", float_type, REFERENCE(expl(x)), 8},
                {"native_exp2(x)", float_type, REFERENCE(exp2l(x)), 4},
                {"native_exp10(x)", float_type, REFERENCE(exp10l(x)), 16},
                {"native_exp(-1000 * (y + 1))", float_type, REFERENCE(0)},
                {"native_log(x)", float_type, REFERENCE(logl(x)), 3, log_error_near_one},
                {"native_powr(x, y)", float_type, REFERENCE(powr(x, y)), 64, 1e-10},
                {"native_recip(x)", float_type, REFERENCE(1 / x), 2},
                {"native_recip(copysign(FLT_MAX, x))", float_type, REFERENCE(copysignl(0, x))},
                {"native_rsqrt(x)", float_type, REFERENCE(1 / sqrtl(x)), 8},
            }),
            "");
}

TEST(QuickMath, RelaxedFunctionsKeepTheirBounds) {
  ExpressionCheck check = with_everyday_operands();
  check.options = "-cl-fast-relaxed-math";
  EXPECT_EQ(check.failures({
                {"sin(x)", float_type, REFERENCE(sinl(x)), 0, 0x1p-11},
                {"cos(x)", float_type, REFERENCE(cosl(x)), 0, 0x1p-11},
                {"exp(x)", float_type, REFERENCE(expl(x)), 3},
                {"log(y)", float_type, REFERENCE(logl(y)), 3},
                {"pow(y, x)", float_type, REFERENCE(powl(y, x)), 8192},
                {"pow(-y, -3.0f)", float_type, REFERENCE(powl(-y, -3)), 8192},
                {"sin((double)x)", double_type, REFERENCE(sinl(x)), 4},
            }),
            "");
}

} // namespace
} // namespace runnel::test
