// fmod, remainder and remquo, all exact.
#include "real.h"

// Quotients below this take the short way.
#define QUOTIENT_LIMIT BY_TYPE(0x1p22f, 0x1p26)

// a mod b by long division, for finite a > b > 0.
RARE __attribute__((const)) real long_modulo(real a, real b) {
  int a_exponent = GREATEST((int)(bits_of(a) >> FRACTION_BITS), 1);
  int b_exponent = GREATEST((int)(bits_of(b) >> FRACTION_BITS), 1);
  ulong divisor = bits_of(b) - ((UnsignedBits)(b_exponent - 1) << FRACTION_BITS);
  ulong rest = (bits_of(a) - ((UnsignedBits)(a_exponent - 1) << FRACTION_BITS)) % divisor;
  const int step = 63 - FRACTION_BITS;
  for (int left = a_exponent - b_exponent; left > 0; left -= step) rest = (rest << LEAST(left, step)) % divisor;
  return (real)(long)rest * power_of_two(-FRACTION_BITS) * power_of_two(b_exponent - BIAS);
}

// a = quotient * b + rest, with 0 <= rest < b. Only the quotient's low seven bits are sure to be right.
typedef struct {
  real quotient, rest;
} Division;

HELPER Division divide(real a, real b) {
  real ratio = a / b;
  if (UNLIKELY((ratio >= QUOTIENT_LIMIT) & (a < ENDLESS) & (b > 0))) {
    a = long_modulo(a, 128 * b);
    ratio = a / b;
  }
  real quotient = TRUNCATED(ratio), upper = upper_half(b);
  real in_two_steps = madd(-quotient, b - upper, madd(-quotient, upper, a));
  real rest = REAL_BITS == 32 || __runnel_has_fast_fma() ? fused(-quotient, b, a) : in_two_steps;
  // The ratio may have been rounded up to an integer.
  bool too_far = rest < 0;
  return (Division){quotient - too_far, pick(a < b, a, pick(too_far, rest + b, rest))};
}

BUILTIN real fmod(real x, real y) {
  Division division = divide(MAGNITUDE(x), MAGNITUDE(y));
  return with_sign(division.rest, x);
}
OVERLOADS_2(fmod)

BUILTIN real remquo(real x, real y, private int *quotient_out) {
  real b = MAGNITUDE(y);
  Division division = divide(MAGNITUDE(x), b);
  real rest = division.rest, to_next = b - rest;
  int quotient = pick(rest == rest, division.quotient, 0);
  bool round_up = (rest > to_next) | ((rest == to_next) & quotient);
  quotient = (quotient + round_up) & 127;
  *quotient_out = (Bits)(bits_of(x) ^ bits_of(y)) < 0 ? -quotient : quotient;
  return flipped(pick(round_up, -to_next, rest), bits_of(x));
}
OUTPUT_OVERLOADS(real, remquo, TWO_OPERANDS, int)
HALF_OUTPUT_OVERLOADS(remquo, TWO_OPERANDS, int, int)

BUILTIN real remainder(real x, real y) {
  int quotient;
  return remquo(x, y, &quotient);
}
OVERLOADS_2(remainder)
