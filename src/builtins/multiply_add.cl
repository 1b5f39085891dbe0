// mad and fma.
#include "overloads.h"
#include "primitives.h"

#define MAD(N, T)                                                                                                      \
  BUILTIN T##N mad(T##N x, T##N y, T##N z) { return x * y + z; }
#pragma OPENCL FP_CONTRACT ON
FOR_WIDTHS(MAD, half)
FOR_WIDTHS(MAD, float)
FOR_WIDTHS(MAD, double)
#pragma OPENCL FP_CONTRACT OFF

// The sum is inexact only where the product is far too small to bring it near a tie between halves.
#define HALF_FMA(N, ...)                                                                                               \
  BUILTIN half##N fma(half##N x, half##N y, half##N z) {                                                               \
    if (__runnel_relaxed_math()) return mad(x, y, z);                                                                  \
    return convert_half##N(CAST(double, N, x) * CAST(double, N, y) + CAST(double, N, z));                              \
  }
FOR_WIDTHS(HALF_FMA)

// The product is exact as a double, and a sum rounded to odd can be rounded again.
BUILTIN float __runnel_emulated_fma(float x, float y, float z) {
  double product = (double)x * y, sum = product + z, part = sum - product;
  double error = (product - (sum - part)) + (z - part);
  long bits = as_long(sum), odd = (bits + ((bits ^ as_long(error)) >> 63)) | 1;
  return as_double(MAGNITUDE(error) > 0 ? odd : bits);
}

typedef unsigned _BitInt(128) Wide;

// digits * 2^exponent
typedef struct {
  Wide digits;
  int exponent;
} Unpacked;

// The highest of a finite, non-zero x's digits is bit 52.
HELPER Unpacked unpacked(double x) {
  ulong bits = as_ulong(MAGNITUDE(x));
  int biased = bits >> 52;
  if (biased) return (Unpacked){(bits & ((1ul << 52) - 1)) | 1ul << 52, biased - 1075};
  int shift = __builtin_clzl(bits) - 11;
  return (Unpacked){bits << shift, -1074 - shift};
}

// Sets the lowest bit if any that is set is lost.
HELPER Wide shifted_right(Wide x, int count) {
  if (count >= 128) return x != 0;
  return x >> count | (x >> count << count != x);
}

HELPER double rounded(Wide digits, int exponent) {
  ulong high = digits >> 64;
  int zeros = high ? __builtin_clzl(high) : 64 + __builtin_clzl((ulong)digits);
  int top = exponent + 127 - zeros, stored = GREATEST(top, -1022);
  if (top > 1023) return INFINITY;
  ulong with_two_more = shifted_right(digits << zeros, 73 + stored - top);
  return as_double(((ulong)(stored + 1022) << 52) + ((with_two_more + 1 + (with_two_more >> 2 & 1)) >> 2));
}

BUILTIN __attribute__((noinline, const)) double __runnel_emulated_fma(double x, double y, double z) {
  if (x == 0 || y == 0 || !(MAGNITUDE(x) < INFINITY && MAGNITUDE(y) < INFINITY)) return x * y + z;
  if (z == 0) return x * y;
  if (!(MAGNITUDE(z) < INFINITY)) return z + z;
  Unpacked a = unpacked(x), b = unpacked(y), c = unpacked(z);
  int product_exponent = a.exponent + b.exponent - 20, addend_exponent = c.exponent - 73;
  int exponent = GREATEST(product_exponent, addend_exponent);
  Wide product = shifted_right(a.digits * b.digits << 20, exponent - product_exponent);
  Wide addend = shifted_right(c.digits << 73, exponent - addend_exponent);
  bool same_sign = ((x < 0) != (y < 0)) == (z < 0);
  if (same_sign) return WITH_SIGN(rounded(product + addend, exponent), z);
  if (product == addend) return 0;
  return product > addend ? WITH_SIGN(rounded(product - addend, exponent), -z)
                          : WITH_SIGN(rounded(addend - product, exponent), z);
}

#define FMA(N, T, emulated)                                                                                            \
  BUILTIN T##N fma(T##N x, T##N y, T##N z) {                                                                           \
    return __runnel_has_fast_fma() ? __builtin_elementwise_fma(x, y, z) : emulated;                                    \
  }
#define VECTOR_FMA(N, T) FMA(N, T, (T##N)(EACH(N, COMPONENT_3, __runnel_emulated_fma)))
FMA(, float, __runnel_emulated_fma(x, y, z))
FMA(, double, __runnel_emulated_fma(x, y, z))
FOR_VECTOR_WIDTHS(VECTOR_FMA, float)
FOR_VECTOR_WIDTHS(VECTOR_FMA, double)
