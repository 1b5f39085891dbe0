// Each file of this folder is compiled twice, with `real` as float and as double. The float pass also makes the half
// overloads. This file is OpenCL C.
#pragma once

#include "overloads.h"
#include "primitives.h"

#if REAL_BITS == 32
#define real float
#define BY_TYPE(for_float, for_double) for_float
#define WITH_HALF(...) __VA_ARGS__
#else
#define real double
#define BY_TYPE(for_float, for_double) for_double
#define WITH_HALF(...)
#endif

#include "coefficients.h"

typedef BY_TYPE(int, long) Bits;
typedef BY_TYPE(uint, ulong) UnsignedBits;

#define FRACTION_BITS BY_TYPE(23, 52)
#define FRACTION_MASK (((Bits)1 << FRACTION_BITS) - 1)
#define SIGN_MASK ((UnsignedBits)1 << (REAL_BITS - 1))
#define BIAS BY_TYPE(127, 1023)
#define SMALLEST_NORMAL BY_TYPE(FLT_MIN, DBL_MIN)
#define LARGEST BY_TYPE(FLT_MAX, DBL_MAX)
#define ENDLESS ((real)INFINITY)
#define NOT_A_NUMBER ((real)NAN)
// Adding this rounds to an integer, which the sum's low bits then hold.
#define ROUNDER BY_TYPE(0x1.8p23f, 0x1.8p52)

HELPER UnsignedBits bits_of(real x) { return AS(UnsignedBits, x); }
HELPER real from_bits(UnsignedBits bits) { return AS(real, bits); }
HELPER int high_word(real x) { return bits_of(x) >> (REAL_BITS - 32); }
// For exponents of normal numbers.
HELPER real power_of_two(int exponent) { return from_bits((UnsignedBits)(exponent + BIAS) << FRACTION_BITS); }

// Both values are computed, so there is no branch.
HELPER real pick(bool first, real x, real y) { return first ? x : y; }
// One instruction each. A NaN in x stays.
HELPER real at_most(real x, real limit) { return limit < x ? limit : x; }
HELPER real at_least(real x, real limit) { return limit > x ? limit : x; }
HELPER real with_sign(real x, real y) { return WITH_SIGN(x, y); }
// Negates x if the top bit of `sign` is set.
HELPER real flipped(real x, UnsignedBits sign) { return from_bits(bits_of(x) ^ (sign & SIGN_MASK)); }
// low <= x <= high for positive limits, in one comparison.
HELPER bool within(real x, real low, real high) { return bits_of(x) - bits_of(low) <= bits_of(high) - bits_of(low); }

// Fused or not, whichever is faster.
HELPER real madd(real x, real y, real z) {
#pragma OPENCL FP_CONTRACT ON
  return x * y + z;
}

HELPER real upper_half(real x) { return from_bits(bits_of(x) & ~(UnsignedBits)0 << (FRACTION_BITS / 2 + 1)); }

// x * y + z where the terms cancel, so that the product must not be rounded first. Cheaper than an emulated fma.
HELPER real fused(real x, real y, real z) {
  if (__runnel_has_fast_fma()) return __builtin_elementwise_fma(x, y, z);
#if REAL_BITS == 32
  return (double)x * y + z;
#else
  real product = x * y, x1 = upper_half(x), x2 = x - x1, y1 = upper_half(y), y2 = y - y1;
  return (product + z) - (product - x1 * y1 - x1 * y2 - x2 * y1 - x2 * y2);
#endif
}

// A value of twice the precision: high + low.
typedef struct {
  real high, low;
} Pair;

HELPER Pair exact_product(real x, real y) { return (Pair){x * y, fused(x, y, -(x * y))}; }
// `big` is zero or has an exponent no less than that of `small`.
HELPER Pair exact_sum(real big, real small) { return (Pair){big + small, (big - (big + small)) + small}; }
HELPER Pair times(Pair x, real y) {
  Pair product = exact_product(x.high, y);
  return (Pair){product.high, madd(x.low, y, product.low)};
}

// Coefficients run from the constant term up. Long polynomials start as two chains, to halve the latency.
#define POLYNOMIAL(x, ...)                                                                                             \
  ({                                                                                                                   \
    const real coefficients[] = {__VA_ARGS__};                                                                         \
    polynomial(x, coefficients, sizeof coefficients / sizeof(real));                                                   \
  })
HELPER real polynomial(real x, const real *c, int count) {
  int next = count - 2;
  real sum = c[count - 1];
  if (count > 9) {
    real other = c[next--];
#pragma unroll
    for (; next > 2; next -= 2) {
      sum = madd(sum, x * x, c[next]);
      other = madd(other, x * x, c[next - 1]);
    }
    sum = madd(sum, x, other);
  }
#pragma unroll
  for (; next >= 0; next--) sum = madd(sum, x, c[next]);
  return sum;
}

// The other overloads of a function whose scalar one for `real` is written out.
#define OVERLOADS_1(name) OVERLOADS_1_WITH_HALF_AS(name, name)
#define OVERLOADS_1_WITH_HALF_AS(name, function)                                                                       \
  BY_COMPONENT_1(real, name, real)                                                                                     \
  WITH_HALF(BUILTIN half name(half x) { return function((float)x); } BY_COMPONENT_1(half, name, half))
#define OVERLOADS_2(name)                                                                                              \
  BY_COMPONENT_2(real, name, real, real)                                                                               \
  WITH_HALF(                                                                                                           \
      BUILTIN half name(half x, half y) { return name((float)x, (float)y); } BY_COMPONENT_2(half, name, half, half))
#define OVERLOADS_WITH_INT(name)                                                                                       \
  BY_COMPONENT_2(real, name, real, int)                                                                                \
  WITH_HALF(BUILTIN half name(half x, int n) { return name((float)x, n); } BY_COMPONENT_2(half, name, half, int))

// The same for `T name(OPERANDS, private Out *)`. OPERANDS is ONE_OPERAND or TWO_OPERANDS.
#define ONE_OPERAND(before, after) before x after
#define TWO_OPERANDS(before, after) before x after, before y after
#define OUTPUT_OVERLOADS(T, name, OPERANDS, Out)                                                                       \
  FOR_VECTOR_WIDTHS(VECTOR_OUTPUT, T, name, OPERANDS, Out) FOR_WIDTHS(OUTPUT_SPACES, T, name, OPERANDS, Out)
#define OUTPUT_CALL(i, name, OPERANDS) name(OPERANDS(, [i]), &parts[i])
#define OUTPUT_PART(i, ...) parts[i]
#define VECTOR_OUTPUT(N, T, name, OPERANDS, Out)                                                                       \
  BUILTIN T##N name(OPERANDS(T##N, ), private Out##N *out) {                                                           \
    Out parts[N];                                                                                                      \
    T##N result = (T##N)(EACH(N, OUTPUT_CALL, name, OPERANDS));                                                        \
    *out = (Out##N)(EACH(N, OUTPUT_PART, ));                                                                           \
    return result;                                                                                                     \
  }
#define OUTPUT_SPACES(...) OUTPUT_IN(global, __VA_ARGS__) OUTPUT_IN(local, __VA_ARGS__) OUTPUT_IN(generic, __VA_ARGS__)
#define OUTPUT_IN(space, N, T, name, OPERANDS, Out)                                                                    \
  BUILTIN T##N name(OPERANDS(T##N, ), space Out##N *out) {                                                             \
    Out##N second;                                                                                                     \
    T##N result = name(OPERANDS(, ), &second);                                                                         \
    *out = second;                                                                                                     \
    return result;                                                                                                     \
  }
// The half overloads of such a function, by way of float. `Wide` is the float overload's output.
#define HALF_OUTPUT_OVERLOADS(name, OPERANDS, Out, Wide)                                                               \
  WITH_HALF(BUILTIN half name(OPERANDS(half, ), private Out *out) {                                                    \
    Wide second;                                                                                                       \
    half result = name(OPERANDS((float), ), &second);                                                                  \
    *out = second;                                                                                                     \
    return result;                                                                                                     \
  } OUTPUT_OVERLOADS(half, name, OPERANDS, Out))
