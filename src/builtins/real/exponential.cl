// The exponential and hyperbolic functions.
#include "exponential.h"

BUILTIN real exp(real x) { return scaled_exp(x, 1); }
OVERLOADS_1(exp)

BUILTIN real exp2(real x) {
  x = at_least(at_most(x, BIAS + 2), -BIAS - 60);
  Scale scale = nearest_scale(x, 1);
  real r = x - scale.n;
  return one_plus_scaled(r * POLYNOMIAL(r, EXP2), scale);
}
OVERLOADS_1(exp2)

BUILTIN real exp10(real x) {
  x = at_least(at_most(x, BY_TYPE(39, 309)), BY_TYPE(-55, -326));
  Scale scale = nearest_scale(x, M_LN10 / M_LN2);
  real r = madd(scale.n, -LOG10_2_LOW, madd(scale.n, -LOG10_2_HIGH, x));
  return one_plus_scaled(r * POLYNOMIAL(r, EXP10), scale);
}
OVERLOADS_1(exp10)

// factor * (exp(x) - 1), where the factor is 1 or 1/2 and the result's 2^n is a normal number.
HELPER real scaled_expm1(real x, real factor, int log2_factor) {
  real rounder = ROUNDER + BIAS + log2_factor, sum = madd(x, M_LOG2E, rounder);
  real r = minus_n_ln2(x, sum - rounder), scale = from_bits(bits_of(sum) << FRACTION_BITS);
  return madd(madd(r * r, POLYNOMIAL(r, EXPM1), r), scale, scale - factor);
}

BUILTIN real expm1(real x) {
  real result = 2 * scaled_expm1(at_least(at_most(x, BY_TYPE(89.0f, 710.0)), -40), 0.5f, -1);
  return pick(MAGNITUDE(x) < 0x1p-60f, x, result);
}
OVERLOADS_1(expm1)

BUILTIN real cosh(real x) {
  real half_exp = scaled_exp(MAGNITUDE(x), 0.5f);
  return half_exp + 0.25f / half_exp;
}
OVERLOADS_1(cosh)

BUILTIN real sinh(real x) {
  real a = MAGNITUDE(x), half_exp = scaled_exp(a, 0.5f), near = at_most(a, 1), z = near * near;
  return with_sign(pick(a < 1, madd(near * z, POLYNOMIAL(z, SINH), near), half_exp - 0.25f / half_exp), x);
}
OVERLOADS_1(sinh)

BUILTIN real tanh(real x) {
  real t = scaled_expm1(2 * at_most(MAGNITUDE(x), 20), 1, 0);
  return with_sign(t / (t + 2), x);
}
OVERLOADS_1(tanh)
