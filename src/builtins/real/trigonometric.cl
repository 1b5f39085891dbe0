// Sines, cosines and tangents.
#include "real.h"

// r + quadrant * pi / 2, with |r| at most about pi / 4. Only the quadrant's low two bits count.
typedef struct {
  real r;
  UnsignedBits quadrant;
} Angle;

// Up to here, three parts of pi / 2 are enough.
#define LARGEST_SMALL_ANGLE BY_TYPE(0x1p18f, 0x1p32)

HELPER Angle small_angle(real x) {
  real sum = madd(x, M_2_PI, ROUNDER), n = sum - ROUNDER;
  return (Angle){madd(n, -HALF_PI_LOW, fused(n, -HALF_PI_MIDDLE, fused(n, -HALF_PI_HIGH, x))), bits_of(sum)};
}

// The bits of 2 / pi, after a word of zeros.
static constant ulong two_over_pi[] = {0, TWO_OVER_PI_WORDS};

HELPER ulong two_over_pi_from(int bit) {
  return __builtin_elementwise_fshl(two_over_pi[bit / 64], two_over_pi[bit / 64 + 1], (ulong)bit);
}

// Payne and Hanek's reduction: multiplies by just those 192 bits of 2 / pi that matter modulo 4.
HELPER Angle large_angle(double x) {
  typedef unsigned _BitInt(128) Wide;
  if (MAGNITUDE(x) == INFINITY) return (Angle){NOT_A_NUMBER, 0};
  ulong bits = as_ulong(MAGNITUDE(x));
  Wide digits = (bits & ((1ul << 52) - 1)) | 1ul << 52;
  int first = (int)(bits >> 52) - 1075 + 62;
  Wide turns = (digits * two_over_pi_from(first) << 64) + digits * two_over_pi_from(first + 64) +
               (digits * two_over_pi_from(first + 128) >> 64);
  if (x < 0) turns = -turns;
  // What is left, between -1/2 and 1/2 of a quadrant, in three parts that convert exactly.
  const ulong part = (1ul << 42) - 1;
  double high = (long)(turns >> 62) >> 22, middle = (long)(turns >> 42 & part), low = (long)(turns & part);
  double upper = high * 0x1p-42 + middle * 0x1p-84;
  double lower = (high * 0x1p-42 - upper) + middle * 0x1p-84 + low * 0x1p-126;
  double r = BY_TYPE((upper + lower) * M_PI_2, fused(upper, M_PI_2, madd(lower, M_PI_2, upper * HALF_PI_MIDDLE)));
  return (Angle){r, (turns + ((Wide)1 << 125)) >> 126};
}

// sin and cos of one operand share all but their last steps, which the optimiser sees.
HELPER real sine_near_zero(real r) { return r * madd(r * r, POLYNOMIAL(r * r, SINE), 1); }
HELPER real cosine_near_zero(real r) { return madd(r * r, POLYNOMIAL(r * r, COSINE), 1); }

HELPER real sine(Angle x) {
  return flipped(pick(x.quadrant & 1, cosine_near_zero(x.r), sine_near_zero(x.r)), x.quadrant << (REAL_BITS - 2));
}

HELPER real cosine(Angle x) {
  return flipped(pick(x.quadrant & 1, sine_near_zero(x.r), cosine_near_zero(x.r)), (x.quadrant + 1) << (REAL_BITS - 2));
}

HELPER real tangent(Angle x) {
  real s = sine_near_zero(x.r), c = cosine_near_zero(x.r);
  return pick(x.quadrant & 1, -c, s) / pick(x.quadrant & 1, s, c);
}

typedef enum { SINE_OF, COSINE_OF, TANGENT_OF } Ratio;

HELPER real ratio_of(Angle x, Ratio ratio) {
  return ratio == SINE_OF ? sine(x) : ratio == COSINE_OF ? cosine(x) : tangent(x);
}

// One function serves all three, so that a kernel compiles the long reduction once.
RARE __attribute__((const)) real ratio_of_large(real x, Ratio ratio) { return ratio_of(large_angle(x), ratio); }

HELPER real ratio_of(real x, Ratio ratio) {
  real result = ratio_of(small_angle(x), ratio);
  if (UNLIKELY(MAGNITUDE(x) > LARGEST_SMALL_ANGLE)) result = ratio_of_large(x, ratio);
  return result;
}

HELPER real sine(real x) { return ratio_of(x, SINE_OF); }
HELPER real cosine(real x) { return ratio_of(x, COSINE_OF); }

BUILTIN real sin(real x) { return BY_TYPE(__runnel_relaxed_math() ? native_sin(x) : sine(x), sine(x)); }
BUILTIN real cos(real x) { return BY_TYPE(__runnel_relaxed_math() ? native_cos(x) : cosine(x), cosine(x)); }
BUILTIN real tan(real x) { return ratio_of(x, TANGENT_OF); }
OVERLOADS_1_WITH_HALF_AS(sin, sine)
OVERLOADS_1_WITH_HALF_AS(cos, cosine)
OVERLOADS_1(tan)

#define SINCOS(T)                                                                                                      \
  BUILTIN T sincos(T x, private T *cosine_out) {                                                                       \
    *cosine_out = cos(x);                                                                                              \
    return sin(x);                                                                                                     \
  }                                                                                                                    \
  OUTPUT_OVERLOADS(T, sincos, ONE_OPERAND, T)
SINCOS(real)
WITH_HALF(SINCOS(half))

HELPER Angle from_half_turns(real x) {
  x = madd(NEAREST(0.5f * x), -2, x);
  real sum = madd(x, 2, ROUNDER);
  return (Angle){madd(sum - ROUNDER, -0.5f, x) * (real)M_PI, bits_of(sum)};
}

BUILTIN real sinpi(real x) {
  real result = sine(from_half_turns(x));
  return pick(result == 0, with_sign(0, x), result);
}
OVERLOADS_1(sinpi)

// Adding zero makes -0 into +0.
BUILTIN real cospi(real x) { return cosine(from_half_turns(x)) + 0; }
OVERLOADS_1(cospi)

BUILTIN real tanpi(real x) { return sinpi(x) / cospi(x); }
OVERLOADS_1(tanpi)
