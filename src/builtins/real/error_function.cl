// erf and erfc.
#include "exponential.h"

// erfc(a) for a >= 0. What is left after exp(-a^2) / (a + ERFC_CENTRE) is smooth in t, right out to infinity.
HELPER real upper_tail(real a) {
  a = at_most(a, ERFC_LIMIT);
  real reciprocal = 1 / (a + ERFC_CENTRE), t = (a - ERFC_CENTRE) * reciprocal;
  return POLYNOMIAL(t, ERFC) * reciprocal * exp_of_pair(exact_product(-a, a));
}

BUILTIN real erfc(real x) {
  real tail = upper_tail(MAGNITUDE(x));
  return pick(x == 0, 1, pick(x < 0, 2 - tail, tail));
}
OVERLOADS_1(erfc)

BUILTIN real erf(real x) {
  real a = MAGNITUDE(x), z = a * a;
#if REAL_BITS == 32
  real result = a * POLYNOMIAL(z, ERF_NUMERATOR) / POLYNOMIAL(z, ERF_DENOMINATOR);
  return with_sign(pick(a > ERF_LIMIT, 1, at_most(result, 1)), x);
#else
  return with_sign(a < ERF_LIMIT ? a * POLYNOMIAL(z, ERF) : 1 - upper_tail(a), x);
#endif
}
OVERLOADS_1(erf)
