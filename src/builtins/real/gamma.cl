// The gamma function and its logarithm. Only double has an algorithm of its own.
#include "exponential.h"
#include "logarithm.h"

#if REAL_BITS == 32
BUILTIN float tgamma(float x) { return tgamma((double)x); }
BUILTIN float lgamma_r(float x, private int *sign) { return lgamma_r((double)x, sign); }
#else
// gamma(x) = product / (1 + excess), or 1 / (product * (1 + excess)) if `inverted`.
typedef struct {
  double product, excess;
  bool inverted;
} Recurrence;

// Steps from gamma(1 + t), with |t| <= 1/2. Each factor is exact.
HELPER Recurrence recurrence(double x) {
  double n = NEAREST(x), t = x - n, product = 1;
  bool inverted = n < 1;
  double factor = pick(inverted, x, t + 1);
  for (double steps = MAGNITUDE(n - 1); steps > 0; steps--, factor++) product *= factor;
  return (Recurrence){product, t * POLYNOMIAL(t, RECIPROCAL_GAMMA), inverted};
}

// log(gamma(a)) - (a - 1/2) log(a) + a, where w = 1 / a
HELPER double stirling_remainder(double w) {
  return madd(w, POLYNOMIAL(w * w, STIRLING), HALF_LOG_TWO_PI);
}

HELPER bool is_pole(double x) { return (x <= 0) & (x == TRUNCATED(x)); }

BUILTIN double tgamma(double x) {
  if (is_pole(x)) return pick(x == 0, 1 / x, NAN);
  if (MAGNITUDE(x) < STIRLING_START) {
    Recurrence r = recurrence(x);
    return pick(r.inverted, 1, r.product) / ((1 + r.excess) * pick(r.inverted, r.product, 1));
  }
  double a = at_most(MAGNITUDE(x), 200);
  Pair main = times(log_as_pair(near_one(a)), a - 0.5), less = exact_sum(main.high, -a);
  Pair logarithm = exact_sum(less.high, stirling_remainder(1 / a));
  logarithm.low += main.low + less.low;
  if (x > 0) return exp_of_pair(logarithm);
  // 1 / gamma(a) underflows before the result does, so it is taken times e^8.
  double reciprocal = exp_of_pair((Pair){8 - logarithm.high, -logarithm.low});
  return reciprocal * (PI_OVER_E_TO_THE_8 / (a * sinpi(x)));
}

BUILTIN double lgamma_r(double x, private int *sign) {
  double a = MAGNITUDE(x);
  *sign = is_pole(x) ? 0 : x < 0 && FLOOR(0.5 * x) * 2 != FLOOR(x) ? -1 : 1;
  if (is_pole(x) | (a == INFINITY)) return INFINITY;
  // Both ways share one division and one logarithm, as neighbouring work-items often take different ones.
  bool is_small = a < STIRLING_START;
  Recurrence r = {1, 0, false};
  if (is_small) r = recurrence(x);
  double w = 1 / pick(is_small, 1 + r.excess, a);
  double quotient = pick(r.inverted, MAGNITUDE(madd(r.product, r.excess, r.product)), r.product * w);
  double logarithm = log(pick(is_small, quotient, a));
  // Near the roots at 1 and 2, what the quotient has lost counts. The product is near 1 there.
  double lost = fused(-quotient, r.excess, r.product - quotient) * (2 - r.product);
  if (is_small) return pick(r.inverted, -logarithm, logarithm + pick(x < 2.5, lost, 0));
  double result = madd(a - 0.5, logarithm - 1, stirling_remainder(w) - 0.5);
  return x > 0 ? result : log(M_PI / MAGNITUDE(a * sinpi(a))) - result;
}
#endif

BUILTIN real lgamma(real x) {
  int sign;
  return lgamma_r(x, &sign);
}
OVERLOADS_1(tgamma)
OVERLOADS_1(lgamma)
OUTPUT_OVERLOADS(real, lgamma_r, ONE_OPERAND, int)
HALF_OUTPUT_OVERLOADS(lgamma_r, ONE_OPERAND, int, int)
