// The native_ and half_ functions. Programs written for GPUs count on about six digits from the former.
#define REAL_BITS 32
#include "real/reciprocal_root.h"

#define NATIVE_1(name, expression)                                                                                     \
  BUILTIN float name(float x) { return expression; }                                                                   \
  BY_COMPONENT_1(float, name, float)
#define NATIVE_2(name, expression)                                                                                     \
  BUILTIN float name(float x, float y) { return expression; }                                                          \
  BY_COMPONENT_2(float, name, float, float)

// Gives zero below 2^-126.5 and infinity above 2^127.5.
HELPER float quick_exp2(float x) {
  x = at_least(at_most(x, BIAS + 1), -BIAS);
  float sum = x + (ROUNDER + BIAS), r = x - (sum - (ROUNDER + BIAS));
  return POLYNOMIAL(r, 1, EXP2) * from_bits(bits_of(sum) << FRACTION_BITS);
}
NATIVE_1(native_exp2, quick_exp2(x))
NATIVE_1(native_exp, quick_exp2(M_LOG2E_F *x))
NATIVE_1(native_exp10, quick_exp2((float)(M_LN10 / M_LN2) * x))
NATIVE_2(native_powr, quick_exp2(log2(x) * y))
NATIVE_1(native_log, log(x))
NATIVE_1(native_log2, log2(x))
NATIVE_1(native_log10, log10(x))

// Between -1/2 and 1/2.
HELPER float turns(float x) {
  x *= (float)(M_1_PI / 2);
  return x - NEAREST(x);
}
HELPER float sine_of_turns(float t) { return t * POLYNOMIAL(t * t, SINE_OF_TURNS); }
HELPER float cosine_of_turns(float t) { return POLYNOMIAL(t * t, 1, COSINE_OF_TURNS); }
NATIVE_1(native_sin, sine_of_turns(turns(x)))
NATIVE_1(native_cos, cosine_of_turns(turns(x)))
NATIVE_1(native_tan, sine_of_turns(turns(x)) / cosine_of_turns(turns(x)))

// Newton's step makes a NaN of the estimates for zero and infinity.
HELPER float quick_rsqrt(float x) {
  float estimate = __runnel_rsqrt_estimate(x), refined = newton_step(x, estimate);
  return pick(refined > 0, refined, estimate);
}
NATIVE_1(native_rsqrt, quick_rsqrt(x))

// FLT_MAX often stands for infinity, and its subnormal reciprocal would slow all that follows. GPUs give zero too.
NATIVE_1(native_recip, pick(MAGNITUDE(x) > 0x1p126f, 0, 1) / x)

// The half_ functions have the edge cases of the full ones, which leaves too little to save.
NATIVE_1(half_exp, exp(x))
NATIVE_1(half_exp2, exp2(x))
NATIVE_1(half_exp10, exp10(x))
NATIVE_1(half_log, log(x))
NATIVE_1(half_log2, log2(x))
NATIVE_1(half_log10, log10(x))
NATIVE_2(half_powr, exp2(log2(x) * y))
NATIVE_1(half_sin, sin(x))
NATIVE_1(half_cos, cos(x))
NATIVE_1(half_tan, tan(x))
NATIVE_1(half_rsqrt, rsqrt(x))
NATIVE_1(half_recip, 1 / x)

#define SINGLE_OPERATIONS(N, prefix)                                                                                   \
  BUILTIN float##N prefix##_sqrt(float##N x) { return SQUARE_ROOT(x); }                                                \
  BUILTIN float##N prefix##_divide(float##N x, float##N y) { return x / y; }
FOR_WIDTHS(SINGLE_OPERATIONS, native)
FOR_WIDTHS(SINGLE_OPERATIONS, half)
