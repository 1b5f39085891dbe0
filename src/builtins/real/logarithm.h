// The cores of the logarithms. This file is OpenCL C.
#pragma once

#include "real.h"

// (1 + f) * 2^exponent, with 1 + f between sqrt(1/2) and sqrt(2).
typedef struct {
  real exponent, f;
} NearOne;

// f is in range whatever x is, but means something only for a positive, normal x.
HELPER NearOne near_one(real x) {
  UnsignedBits start = bits_of(M_SQRT1_2), offset = bits_of(x) - start;
  real f = from_bits((offset & FRACTION_MASK) + start) - 1;
#if REAL_BITS == 32
  return (NearOne){(Bits)offset >> FRACTION_BITS, f};
#else
  // Few SIMD units convert 64-bit integers.
  return (NearOne){from_bits(((offset ^ SIGN_MASK) >> FRACTION_BITS) | bits_of(0x1p52)) - (0x1p52 + 2048), f};
#endif
}

// For any x. Where the logarithm is infinite or NaN, so is the exponent.
HELPER NearOne logarithm_parts(real x) {
  real correction = -0.0f;
  if (UNLIKELY(!within(x, SMALLEST_NORMAL, LARGEST))) {
    correction = pick(x > 0, pick(x == ENDLESS, x, -64), pick(x == 0, -ENDLESS, NOT_A_NUMBER));
    x *= 0x1p64f;
  }
  NearOne parts = near_one(x);
  return (NearOne){parts.exponent + correction, parts.f};
}

// The logarithm, with enough extra bits to be multiplied by the largest exponent.
HELPER Pair log_as_pair(NearOne x) {
  real exponent = x.exponent, f = x.f;
  // log(1 + f) = 2 atanh(s / 2) = s + s^3 / 12 + ..., where s = f / (1 + f / 2).
  real reciprocal = 1 / madd(f, 0.5f, 1), s = f * reciprocal, z = s * s;
  real s_low = fused(-0.5f * f, s, f - s) * reciprocal;
  Pair sum = exact_sum(exponent * LN2_HIGH, s);
  real low = madd(exponent, LN2_LOW, madd(s_low, madd(z, 0.25f, 1), sum.low));
#if REAL_BITS == 32
  return exact_sum(sum.high, madd(s * z, POLYNOMIAL(z, POW_LOG), low));
#else
  Pair cube = times(exact_product(s, s), s);
  low = madd(cube.high, madd(z, POLYNOMIAL(z, POW_LOG), TWELFTH_LOW), madd(cube.low, 1.0 / 12, low));
  return exact_sum(sum.high, fused(cube.high, 1.0 / 12, low));
#endif
}
