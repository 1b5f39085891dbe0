// Functions that take numbers apart and put them together.
#include "real.h"

HELPER int normal_exponent(int n) { return LEAST(GREATEST(n, 1 - BIAS), BIAS); }

// If an earlier product is subnormal, the last is zero, so nothing is rounded twice.
BUILTIN real ldexp(real x, int n) {
  int last = normal_exponent(n);
  if (UNLIKELY(n != last)) {
    int middle = normal_exponent(n - last);
    x = x * power_of_two(normal_exponent(n - last - middle)) * power_of_two(middle);
  }
  return x * power_of_two(last);
}
OVERLOADS_WITH_INT(ldexp)
#define ONE_EXPONENT(N, T)                                                                                             \
  BUILTIN PASTE(T, N) ldexp(PASTE(T, N) x, int n) { return ldexp(x, (int##N)n); }
FOR_VECTOR_WIDTHS(ONE_EXPONENT, real)
WITH_HALF(FOR_VECTOR_WIDTHS(ONE_EXPONENT, half))

HELPER bool has_exponent(real x) { return (MAGNITUDE(x) > 0) & (MAGNITUDE(x) < ENDLESS); }
HELPER bool is_subnormal(real x) { return MAGNITUDE(x) < SMALLEST_NORMAL; }
HELPER real normalised(real x) { return x * pick(is_subnormal(x), 0x1p64f, 1); }
HELPER int exponent_of(real x) {
  return (int)(bits_of(MAGNITUDE(normalised(x))) >> FRACTION_BITS) - (is_subnormal(x) ? BIAS + 64 : BIAS);
}

BUILTIN real frexp(real x, private int *exponent_out) {
  int exponent = exponent_of(x) + 1;
  *exponent_out = has_exponent(x) ? exponent : 0;
  return pick(has_exponent(x), from_bits((bits_of(normalised(x)) & (SIGN_MASK | FRACTION_MASK)) | bits_of(0.5f)), x);
}
OUTPUT_OVERLOADS(real, frexp, ONE_OPERAND, int)
HALF_OUTPUT_OVERLOADS(frexp, ONE_OPERAND, int, int)

BUILTIN int ilogb(real x) {
  int exponent = exponent_of(x), special = x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX;
  return has_exponent(x) ? exponent : special;
}
BY_COMPONENT_1(int, ilogb, real)
WITH_HALF(BUILTIN int ilogb(half x) { return ilogb((float)x); } BY_COMPONENT_1(int, ilogb, half))

BUILTIN real logb(real x) { return pick(has_exponent(x), exponent_of(x), pick(x == 0, -ENDLESS, MAGNITUDE(x))); }
OVERLOADS_1(logb)

BUILTIN real modf(real x, private real *whole) {
  *whole = TRUNCATED(x);
  return with_sign(pick(MAGNITUDE(x) == ENDLESS, 0, x - TRUNCATED(x)), x);
}
OUTPUT_OVERLOADS(real, modf, ONE_OPERAND, real)
HALF_OUTPUT_OVERLOADS(modf, ONE_OPERAND, half, float)

#define FRACT(T, below_one)                                                                                            \
  BUILTIN T fract(T operand, private T *whole) {                                                                       \
    real x = operand;                                                                                                  \
    *whole = FLOOR(x);                                                                                                 \
    return pick((x == 0) | (MAGNITUDE(x) == ENDLESS), with_sign(0, x), at_most(x - FLOOR(x), below_one));              \
  }                                                                                                                    \
  OUTPUT_OVERLOADS(T, fract, ONE_OPERAND, T)
FRACT(real, BY_TYPE(0x1.fffffep-1f, 0x1.fffffffffffffp-1))
WITH_HALF(FRACT(half, 0x1.ffcp-1f))

#define NEXTAFTER(T, Integer)                                                                                          \
  BUILTIN T nextafter(T x, T y) {                                                                                      \
    Integer next = AS(Integer, x) + ((x < y) == (x > 0) ? 1 : -1);                                                     \
    T result = x == 0 ? WITH_SIGN(AS(T, (Integer)1), y) : AS(T, next);                                                 \
    return x != x || y != y ? x + y : x == y ? y : result;                                                             \
  }                                                                                                                    \
  BY_COMPONENT_2(T, nextafter, T, T)
NEXTAFTER(real, UnsignedBits)
WITH_HALF(NEXTAFTER(half, ushort))
