#include "real_functions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string_view>

namespace runnel::test {
namespace {

constexpr Exact pi = std::numbers::pi_v<Exact>;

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

Exact powr(Exact x, Exact y) {
  const bool undefined = x < 0 || std::isnan(x) || std::isnan(y) || std::isnan(y * logl(x));
  return undefined ? NAN : powl(fabsl(x), y);
}

Exact rootn(Exact x, Exact n) {
  if (n == 0 || (x < 0 && !is_odd(n))) return NAN;
  const Exact root = powl(fabsl(x), 1 / n);
  return is_odd(n) ? copysignl(root, x) : root;
}

Exact by_magnitude(Exact x, Exact y, Exact (*choose)(Exact, Exact)) {
  if (std::isnan(x) || std::isnan(y) || fabsl(x) == fabsl(y)) return choose(x, y);
  return choose(fabsl(x), fabsl(y)) == fabsl(x) ? x : y;
}

#define OF_ONE(expression) [](Exact x, Exact) -> Exact { return expression; }
#define OF_TWO(expression) [](Exact x, Exact y) -> Exact { return expression; }
#define UNARY(name, ulps, half_ulps) {#name, RealFunction::One, ulps, half_ulps, OF_ONE(name##l(x))}
#define BINARY(name, ulps, half_ulps) {#name, RealFunction::Two, ulps, half_ulps, name##l}

const RealFunction functions[] = {
    UNARY(acos, 4, 2), UNARY(acosh, 4, 2), UNARY(asin, 4, 2), UNARY(asinh, 4, 2), UNARY(atan, 5, 2),
    UNARY(atanh, 5, 2), UNARY(cbrt, 2, 2), UNARY(ceil, 0, 0), UNARY(cos, 4, 2), UNARY(cosh, 4, 2),
    UNARY(erf, 16, 4), UNARY(erfc, 16, 4), UNARY(exp, 3, 2), UNARY(exp2, 3, 2), UNARY(exp10, 3, 2),
    UNARY(expm1, 3, 2), UNARY(fabs, 0, 0), UNARY(floor, 0, 0), UNARY(log, 3, 2), UNARY(log2, 3, 2),
    UNARY(log10, 3, 2), UNARY(log1p, 2, 2), UNARY(logb, 0, 0), UNARY(rint, 0, 0), UNARY(round, 0, 0),
    UNARY(sin, 4, 2), UNARY(sinh, 4, 2), UNARY(sqrt, 0.5, 0.5), UNARY(tan, 5, 2), UNARY(tanh, 5, 2),
    UNARY(tgamma, 16, 4), UNARY(trunc, 0, 0),
    BINARY(atan2, 6, 2), BINARY(fdim, 0.5, 0.5), BINARY(fmod, 0, 0), BINARY(hypot, 4, 2), BINARY(pow, 16, 4),
    BINARY(remainder, 0, 0),
    {"acospi", RealFunction::One, 5, 2, OF_ONE(acosl(x) / pi)},
    {"asinpi", RealFunction::One, 5, 2, OF_ONE(asinl(x) / pi)},
    {"atanpi", RealFunction::One, 5, 2, OF_ONE(atanl(x) / pi)},
    {"atan2pi", RealFunction::Two, 6, 2, OF_TWO(atan2l(x, y) / pi)},
    {"sinpi", RealFunction::One, 4, 2, OF_ONE(sinpi(x))},
    {"cospi", RealFunction::One, 4, 2, OF_ONE(cospi(x))},
    {"tanpi", RealFunction::One, 6, 2, OF_ONE(sinpi(x) / cospi(x))},
    {"rsqrt", RealFunction::One, 2, 1, OF_ONE(1 / sqrtl(x))},
    // The specification sets no bound, and none in ulps holds near the negative roots.
    {"lgamma", RealFunction::One, 1 << 20, 4, OF_ONE(lgammal(x))},
    {"maxmag", RealFunction::Two, 0, 0, OF_TWO(by_magnitude(x, y, fmaxl))},
    {"minmag", RealFunction::Two, 0, 0, OF_TWO(by_magnitude(x, y, fminl))},
    {"powr", RealFunction::Two, 16, 4, powr},
    {"pown", RealFunction::WithInt, 16, 4, powl},
    {"rootn", RealFunction::WithInt, 16, 4, rootn},
    {"ldexp", RealFunction::WithInt, 0.5, 0.5, OF_TWO(ldexpl(x, static_cast<int>(y)))},
};

Exact ulp_at(const Format &format, Exact x) {
  return ldexpl(1, std::clamp(ilogbl(x), 1 - format.max_exponent, format.max_exponent) + 1 - format.digits);
}

std::vector<Exact> edge_cases(const Format &format) {
  const Exact top = ldexpl(1, format.max_exponent), epsilon = ulp_at(format, 1), least = ulp_at(format, 0);
  std::vector<Exact> values{NAN};
  for (const Exact x : {0.0L, least, 2 / top - least, 2 / top, epsilon, 0.5L - epsilon / 4, 0.5L, 1 - epsilon / 2, 1.0L,
                        1 + epsilon, 1.5L, 2.0L, 2.5L, 3.0L, 9.0L, 10.0L, pi / 2, pi, 1 / epsilon - 0.5L,
                        1 / epsilon + 1, 2 / epsilon, top, top * (2 - epsilon), HUGE_VALL})
    values.insert(values.end(), {format.rounded(x), -format.rounded(x)});
  return values;
}

class Sampler {
public:
  explicit Sampler(const Format &format) : format_(format) {}

  Exact between(Exact low, Exact high) { return low + (high - low) * ldexpl(random_(), -64); }
  Exact with_exponent(int low, int high) { return (random_() % 2 ? -1 : 1) * exp2l(between(low, high)); }

  Exact any() {
    const int range = format_.max_exponent + format_.digits;
    switch (random_() % 8) {
    case 0: return with_exponent(-range, format_.max_exponent + 1);
    case 1: return with_exponent(-format_.digits, 36);
    case 2: return between(-range, range);
    case 3: return between(-12, 12);
    case 4: return rintl(with_exponent(0, 34)) * pi / 2;
    case 5: return rintl(between(-4, 4)) / 2 + with_exponent(-format_.digits, -1);
    case 6: return between(0.5, 2);
    default: return between(-1, 1);
    }
  }

  /// Half the time, a value for which x^y lies in range, where errors in the logarithm matter most.
  Exact exponent_for(Exact x) {
    const Exact y = between(-format_.max_exponent, format_.max_exponent) / log2l(fabsl(x));
    return random_() % 2 && std::isfinite(y) ? y : any();
  }

private:
  Format format_;
  std::mt19937_64 random_{7};
};

Exact as_int(Exact x) { return std::isnan(x) ? 0 : std::clamp<Exact>(rintl(x), INT32_MIN, INT32_MAX) + 0; }

} // namespace

std::span<const RealFunction> real_functions() { return functions; }

Exact Format::rounded(Exact x) const {
  const Exact result = rintl(x / ulp_at(*this, x)) * ulp_at(*this, x);
  return fabsl(result) >= ldexpl(2, max_exponent) ? copysignl(INFINITY, x) : result;
}

double Format::error_in_ulps(Exact actual, Exact expected) const {
  if (std::isnan(actual) || std::isnan(expected)) return std::isnan(actual) == std::isnan(expected) ? 0 : INFINITY;
  if (actual == expected) return std::signbit(actual) == std::signbit(expected) ? 0 : INFINITY;
  const Exact overflow = ldexpl(2, max_exponent);
  const Exact difference = std::clamp(actual, -overflow, overflow) - std::clamp(expected, -overflow, overflow);
  return static_cast<double>(fabsl(difference) / ulp_at(*this, expected));
}

std::vector<Operands> sample_operands(const RealFunction &function, const Format &format, size_t random_count) {
  const auto second = [&](Exact y) { return function.operands == RealFunction::WithInt ? as_int(y) : format.rounded(y); };
  const std::vector<Exact> edges = edge_cases(format);
  std::vector<Operands> operands;
  for (const Exact x : edges)
    for (const Exact y : std::span(edges).first(function.operands == RealFunction::One ? 1 : edges.size()))
      operands.push_back({x, second(y)});
  Sampler sampler(format);
  const bool is_power = std::string_view(function.name).starts_with("pow");
  for (size_t i = 0; i < random_count; i++) {
    const Exact x = format.rounded(sampler.any());
    if (function.operands == RealFunction::One)
      operands.push_back({x, 0});
    else
      operands.push_back({x, second(is_power ? sampler.exponent_for(x) : sampler.any())});
  }
  return operands;
}

} // namespace runnel::test
