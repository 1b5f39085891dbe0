// Powers and roots.
#include "exponential.h"
#include "logarithm.h"
#include "reciprocal_root.h"

// a^y for a positive, normal a.
HELPER real normal_power(real a, real y) {
  if (BY_TYPE(__runnel_relaxed_math(), false)) return exp2(y * log2(a));
  return exp_of_pair(times(log_as_pair(near_one(a)), y));
}

// a^y for a positive, finite a.
HELPER real positive_power(real a, Pair y) {
  bool tiny = a < SMALLEST_NORMAL;
  NearOne parts = near_one(a * pick(tiny, 0x1p64f, 1));
  parts.exponent -= pick(tiny, 64, 0);
  Pair logarithm = log_as_pair(parts), product = times(logarithm, y.high);
  return exp_of_pair((Pair){product.high, madd(logarithm.high, y.low, product.low)});
}

RARE __attribute__((const)) real subnormal_power(real a, real y) { return positive_power(a, (Pair){y, 0}); }

// Replaces the result of positive_power where a is zero, infinite or NaN. y is not zero.
HELPER real with_extreme_bases(real result, real a, real y) {
  real limit = pick((a == 0) == (y < 0), ENDLESS, 0);
  return pick((a != a) | (y != y), a + y, pick((a == 0) | (a == ENDLESS), limit, result));
}

// The same for normal_power.
HELPER real with_abnormal_bases(real result, real a, real y) {
  if (UNLIKELY((a > 0) & (a < SMALLEST_NORMAL))) result = subnormal_power(a, y);
  return with_extreme_bases(result, a, y);
}

HELPER bool is_positive_and_finite(real x) { return (x > 0) & (x < ENDLESS); }

// A constant exponent leaves only the multiplications that it needs.
#define LARGEST_SMALL_POWER 8
HELPER real small_power(real x, int n) {
  real square = x * x, fourth = square * square;
  return pick(n & 1, x, 1) * pick(n & 2, square, 1) * pick(n & 4, fourth, 1) * pick(n & 8, fourth * fourth, 1);
}

BUILTIN real pow(real x, real y) {
  real small = at_most(TRUNCATED(MAGNITUDE(y)), LARGEST_SMALL_POWER);
  if (UNLIKELY(y == small)) return small_power(x, (int)small);
  real a = MAGNITUDE(x), result = normal_power(a, y);
  if (UNLIKELY(!within(x, SMALLEST_NORMAL, LARGEST) | !(MAGNITUDE(y) < ENDLESS))) {
    bool whole = y == TRUNCATED(y), odd = whole & (0.5f * y != TRUNCATED(0.5f * y));
    result = pick((x == 1) | ((a == 1) & whole), 1, with_abnormal_bases(result, a, y));
    result = pick(is_positive_and_finite(-x) & !whole, NOT_A_NUMBER, flipped(result, odd ? bits_of(x) : 0));
  }
  return result;
}
OVERLOADS_2(pow)

BUILTIN real powr(real x, real y) {
  real result = normal_power(x, y);
  if (UNLIKELY(!within(x, SMALLEST_NORMAL, LARGEST)))
    result = pick((x < 0) | ((y == 0) & !is_positive_and_finite(x)), NOT_A_NUMBER, with_abnormal_bases(result, x, y));
  return result;
}
OVERLOADS_2(powr)

HELPER Pair as_pair(int n) { return BY_TYPE(exact_sum(n & ~0xff, n & 0xff), ((Pair){n, 0})); }

BUILTIN real pown(real x, int n) {
  if (UNLIKELY((uint)n <= LARGEST_SMALL_POWER)) return small_power(x, n);
  real a = MAGNITUDE(x);
  return flipped(with_extreme_bases(positive_power(a, as_pair(n)), a, n), n & 1 ? bits_of(x) : 0);
}
OVERLOADS_WITH_INT(pown)

BUILTIN real rootn(real x, int n) {
  real a = MAGNITUDE(x), y = 1 / (real)n;
  real result = with_extreme_bases(positive_power(a, (Pair){y, fused(-y, n, 1) * y}), a, y);
  return pick((n == 0) | ((x < 0) & !(n & 1)), NOT_A_NUMBER, flipped(result, n & 1 ? bits_of(x) : 0));
}
OVERLOADS_WITH_INT(rootn)

// Brings y nearer to 1 / cbrt(a), with the series of (1 - h)^(-1/3).
HELPER real refined_inverse_cbrt(real a, real y) {
  real h = madd(-a * y, y * y, 1);
  return madd(y * h, POLYNOMIAL(h, 1.0 / 3, 2.0 / 9, 14.0 / 81), y);
}

BUILTIN real cbrt(real x) {
  bool small = MAGNITUDE(x) < 1;
  real a = MAGNITUDE(x) * pick(small, 0x1p54f, 0x1p-54f);
  // The bits of a number are nearly its logarithm, so this is within 4%.
  int estimate = (float)high_word(a) * (-1.0f / 3) + (float)BY_TYPE(0x54a21d2a, 0x553ef0ff);
  real y = refined_inverse_cbrt(a, from_bits((UnsignedBits)estimate << (REAL_BITS - 32)));
  y = BY_TYPE(y, refined_inverse_cbrt(a, y));
  real root = a * (y * y);
  root = madd(madd(-root * root, root, a), y * y * (real)(1.0 / 3), root) * pick(small, 0x1p-18f, 0x1p18f);
  return pick(is_positive_and_finite(a), with_sign(root, x), x);
}
OVERLOADS_1(cbrt)

BUILTIN real rsqrt(real x) {
  real result = reciprocal_root(x);
  if (UNLIKELY(!within(x, FLT_MIN, FLT_MAX))) result = 1 / SQUARE_ROOT(x);
  return result;
}
OVERLOADS_1(rsqrt)
