// The cores of the exponential functions. This file is OpenCL C.
#pragma once

#include "real.h"

// Beyond these, exp(x) and exp(x) / 2 overflow or are zero.
#define EXP_HIGH_LIMIT BY_TYPE(90, 711)
#define EXP_LOW_LIMIT BY_TYPE(-125, -750)

// A power 2^n as two factors, since n may lie outside the range of normal numbers.
typedef struct {
  real n, first, second;
} Scale;

// n is the integer nearest to x * factor.
HELPER Scale nearest_scale(real x, real factor) {
  bool negative = x < 0;
  real rounder = pick(negative, ROUNDER + BIAS + 64, ROUNDER + BIAS - 4), sum = madd(x, factor, rounder);
  return (Scale){sum - rounder, from_bits(bits_of(sum) << FRACTION_BITS), pick(negative, 0x1p-64, 0x1p4)};
}

// (1 + x) * 2^n
HELPER real one_plus_scaled(real x, Scale scale) { return madd(x, scale.first, scale.first) * scale.second; }

HELPER real minus_n_ln2(real x, real n) { return madd(n, -LN2_LOW, madd(n, -LN2_HIGH, x)); }
HELPER real exp_argument(real x) { return at_least(at_most(x, EXP_HIGH_LIMIT), EXP_LOW_LIMIT); }

// factor * exp(x), where the factor is 1 or 1/2.
HELPER real scaled_exp(real x, real factor) {
  x = exp_argument(x);
  Scale scale = nearest_scale(x, M_LOG2E);
  scale.second *= factor;
  real r = minus_n_ln2(x, scale.n);
  return one_plus_scaled(r * POLYNOMIAL(r, EXP), scale);
}

// If x.high is out of range, x.low may be anything.
HELPER real exp_of_pair(Pair x) {
  real high = exp_argument(x.high);
  Scale scale = nearest_scale(high, M_LOG2E);
  real r = minus_n_ln2(high, scale.n) + pick(high == x.high, x.low, 0);
  return one_plus_scaled(r * POLYNOMIAL(r, EXP), scale);
}
