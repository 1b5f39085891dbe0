// The logarithms and the inverse hyperbolic functions.
#include "logarithm.h"

// log(1 + f) + small
HELPER real log_near_one(real f, real small) {
#if REAL_BITS == 32
  return f + madd(f * f, POLYNOMIAL(f, LOG), small);
#else
  real s = f / (2 + f), z = s * s;
  return f + madd(s, madd(z, POLYNOMIAL(z, LOG), -f), small);
#endif
}

BUILTIN real log(real x) {
  NearOne parts = logarithm_parts(x);
  real f = parts.f;
  return madd(parts.exponent, M_LN2, BY_TYPE(madd(f * f, POLYNOMIAL(f, LOG), f), log_near_one(f, -0.0)));
}
OVERLOADS_1(log)

BUILTIN real log2(real x) {
  NearOne parts = logarithm_parts(x);
  real f = parts.f;
  return BY_TYPE(madd(f, POLYNOMIAL(f, LOG2), parts.exponent), madd(log_near_one(f, -0.0), M_LOG2E, parts.exponent));
}
OVERLOADS_1(log2)

BUILTIN real log10(real x) {
  NearOne parts = logarithm_parts(x);
  real f = parts.f, low = parts.exponent * LOG10_2_LOW;
  low = BY_TYPE(madd(f, POLYNOMIAL(f, LOG10), low), madd(log_near_one(f, -0.0), M_LOG10E, low));
  return madd(parts.exponent, LOG10_2_HIGH, low);
}
OVERLOADS_1(log10)

// log(1 + x) + doublings * log(2)
HELPER real shifted_log1p(real x, real doublings) {
  real sum = 1 + x, lost = (x - (sum - 1)) / sum;
  NearOne parts = logarithm_parts(sum);
  real exponent = parts.exponent + doublings;
  real small = madd(exponent, LN2_LOW, pick(lost == lost, lost, 0));
  return madd(exponent, LN2_HIGH, log_near_one(parts.f, small));
}

BUILTIN real log1p(real x) { return pick(x == 0, x, shifted_log1p(x, -0.0f)); }
OVERLOADS_1(log1p)

// From here on, 1 is nothing beside x, and both asinh and acosh are log(2x).
#define HUGE_OPERAND 0x1p60f

BUILTIN real asinh(real x) {
  real a = MAGNITUDE(x), excess = a + a * a / (1 + SQUARE_ROOT(madd(a, a, 1)));
  bool huge = a > HUGE_OPERAND;
  return with_sign(shifted_log1p(pick(huge, a, excess), huge), x);
}
OVERLOADS_1(asinh)

BUILTIN real acosh(real x) {
  real t = pick(x < 1, NOT_A_NUMBER, x - 1), excess = t + SQUARE_ROOT(madd(t, t, 2 * t));
  bool huge = x > HUGE_OPERAND;
  return shifted_log1p(pick(huge, x, excess), huge);
}
OVERLOADS_1(acosh)

BUILTIN real atanh(real x) {
  real a = MAGNITUDE(x);
  return with_sign(0.5f * shifted_log1p(2 * a / (1 - a), -0.0f), x);
}
OVERLOADS_1(atanh)
