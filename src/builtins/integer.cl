// Integer functions, with those of cl_khr_extended_bit_ops and cl_khr_integer_dot_product.
#include "overloads.h"

#define UNSIGNED_OF(T, N, x) AS(UNSIGNED(T, N), (T##N)(x))

#define SAME_SIZE(N, T, ...)                                                                                           \
  BUILTIN T##N min(T##N x, T##N y) { return LEAST(x, y); }                                                             \
  BUILTIN T##N max(T##N x, T##N y) { return GREATEST(x, y); }                                                          \
  BUILTIN T##N clamp(T##N x, T##N low, T##N high) { return LEAST(GREATEST(x, low), high); }                            \
  BUILTIN UNSIGNED(T, N) abs_diff(T##N x, T##N y) {                                                                    \
    return UNSIGNED_OF(T, N, GREATEST(x, y)) - UNSIGNED_OF(T, N, LEAST(x, y));                                         \
  }                                                                                                                    \
  BUILTIN T##N add_sat(T##N x, T##N y) { return __builtin_elementwise_add_sat(x, y); }                                 \
  BUILTIN T##N sub_sat(T##N x, T##N y) { return __builtin_elementwise_sub_sat(x, y); }                                 \
  BUILTIN T##N hadd(T##N x, T##N y) { return (x & y) + ((x ^ y) >> 1); }                                               \
  BUILTIN T##N rhadd(T##N x, T##N y) { return (x | y) - ((x ^ y) >> 1); }                                              \
  BUILTIN T##N clz(T##N x) { return __builtin_elementwise_clzg(x, (T##N)BITS(T)); }                                    \
  BUILTIN T##N ctz(T##N x) { return __builtin_elementwise_ctzg(x, (T##N)BITS(T)); }                                    \
  BUILTIN T##N popcount(T##N x) { return __builtin_elementwise_popcount(x); }                                          \
  BUILTIN T##N bit_reverse(T##N x) { return __builtin_elementwise_bitreverse(x); }                                     \
  BUILTIN T##N rotate(T##N x, T##N count) { return __builtin_elementwise_fshl(x, x, count); }                          \
  BUILTIN T##N mad_hi(T##N x, T##N y, T##N z) {                                                                        \
    return AS(T##N, (UNSIGNED(T, N))(UNSIGNED_OF(T, N, mul_hi(x, y)) + UNSIGNED_OF(T, N, z)));                         \
  }
FOR_WIDTHS_OF(FOR_INTEGER_TYPES, SAME_SIZE)

#define SCALAR_BOUNDS(N, T, ...)                                                                                       \
  BUILTIN T##N min(T##N x, T y) { return LEAST(x, (T##N)y); }                                                          \
  BUILTIN T##N max(T##N x, T y) { return GREATEST(x, (T##N)y); }                                                       \
  BUILTIN T##N clamp(T##N x, T low, T high) { return LEAST(GREATEST(x, (T##N)low), (T##N)high); }
FOR_VECTORS_OF(FOR_INTEGER_TYPES, SCALAR_BOUNDS)

#define ABS(N, T, ...)                                                                                                 \
  BUILTIN u##T##N abs(T##N x) { return UNSIGNED_OF(T, N, MAGNITUDE(x)); }                                              \
  BUILTIN u##T##N abs(u##T##N x) { return x; }
FOR_WIDTHS_OF(FOR_SIGNED_TYPES, ABS)

// W is twice as wide as T.
#define WIDENING(N, T, W)                                                                                              \
  BUILTIN T##N mul_hi(T##N x, T##N y) { return CAST(T, N, (CAST(W, N, x) * CAST(W, N, y)) >> BITS(T)); }               \
  BUILTIN T##N mad_sat(T##N x, T##N y, T##N z) {                                                                       \
    W##N exact = CAST(W, N, x) * CAST(W, N, y) + CAST(W, N, z);                                                        \
    return CAST(T, N, LEAST(GREATEST(exact, (W##N)MIN_OF(T)), (W##N)MAX_OF(T)));                                       \
  }                                                                                                                    \
  BUILTIN W##N upsample(T##N high, UNSIGNED(T, N) low) { return CAST(W, N, high) << BITS(T) | CAST(W, N, low); }
FOR_WIDTHS(WIDENING, char, short)
FOR_WIDTHS(WIDENING, uchar, ushort)
FOR_WIDTHS(WIDENING, short, int)
FOR_WIDTHS(WIDENING, ushort, uint)
FOR_WIDTHS(WIDENING, int, long)
FOR_WIDTHS(WIDENING, uint, ulong)

BUILTIN ulong mul_hi(ulong x, ulong y) { return (unsigned _BitInt(128))x * y >> 64; }

// From 32-bit halves, which SIMD units can multiply.
#define ULONG_MUL_HI(N, ...)                                                                                           \
  BUILTIN ulong##N mul_hi(ulong##N x, ulong##N y) {                                                                    \
    const ulong low = UINT_MAX;                                                                                        \
    ulong##N first = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32);                                            \
    ulong##N second = (x & low) * (y >> 32) + (first & low);                                                           \
    return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);                                                     \
  }
FOR_VECTOR_WIDTHS(ULONG_MUL_HI)

#define LONG_MUL_HI(N, ...)                                                                                            \
  BUILTIN long##N mul_hi(long##N x, long##N y) {                                                                       \
    ulong##N excess = AS(ulong##N, (x >> 63) & y) + AS(ulong##N, (y >> 63) & x);                                       \
    return AS(long##N, mul_hi(AS(ulong##N, x), AS(ulong##N, y)) - excess);                                             \
  }
FOR_WIDTHS(LONG_MUL_HI)

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z) {
  ulong sum = __builtin_elementwise_add_sat(x * y, z);
  return mul_hi(x, y) ? ULONG_MAX : sum;
}

BUILTIN long mad_sat(long x, long y, long z) {
  ulong low = (ulong)x * (ulong)y + (ulong)z;
  long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  long limit = (high >> 63) ^ LONG_MAX;
  return high == (long)low >> 63 ? (long)low : limit;
}
BY_COMPONENT_3(ulong, mad_sat, ulong, ulong, ulong)
BY_COMPONENT_3(long, mad_sat, long, long, long)

// A product of 24-bit values may pass 32 bits, and must then wrap.
#define MUL24(N, T)                                                                                                    \
  BUILTIN T##N mul24(T##N x, T##N y) { return AS(T##N, AS(uint##N, x) * AS(uint##N, y)); }                             \
  BUILTIN T##N mad24(T##N x, T##N y, T##N z) { return AS(T##N, AS(uint##N, x) * AS(uint##N, y) + AS(uint##N, z)); }
FOR_WIDTHS(MUL24, int)
FOR_WIDTHS(MUL24, uint)

HELPER ulong low_bits(uint count) { return count >= 64 ? ~0ul : (1ul << count) - 1; }

#define BIT_FIELDS(N, T, ...)                                                                                          \
  BUILTIN T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) {                                      \
    T field = low_bits(count) << offset;                                                                               \
    return (base & (T)~field) | ((insert << (T)offset) & field);                                                       \
  }                                                                                                                    \
  BUILTIN UNSIGNED(T, N) bitfield_extract_unsigned(T##N base, uint offset, uint count) {                               \
    return (UNSIGNED_OF(T, N, base) >> (UNSIGNED(T, ))offset) & (UNSIGNED(T, ))low_bits(count);                        \
  }                                                                                                                    \
  BUILTIN SIGNED(T, N) bitfield_extract_signed(T##N base, uint offset, uint count) {                                   \
    SIGNED(T, N) at_top = AS(SIGNED(T, N), (T##N)(base << (T)(BITS(T) - offset - count)));                             \
    return (at_top >> (SIGNED(T, ))(BITS(T) - count)) & (SIGNED(T, ))(count ? -1 : 0);                                 \
  }
FOR_WIDTHS_OF(FOR_INTEGER_TYPES, BIT_FIELDS)

#define BYTES(T, packed) (T##4)((T)packed, (T)(packed >> 8), (T)(packed >> 16), (T)(packed >> 24))
#define DOT_PRODUCTS(R, X, Y, signs)                                                                                   \
  BUILTIN R dot(X##4 x, Y##4 y) { return x.s0 * y.s0 + x.s1 * y.s1 + x.s2 * y.s2 + x.s3 * y.s3; }                      \
  BUILTIN R dot_acc_sat(X##4 x, Y##4 y, R sum) { return __builtin_elementwise_add_sat(dot(x, y), sum); }               \
  BUILTIN R dot_4x8packed_##signs##_##R(uint x, uint y) { return dot(BYTES(X, x), BYTES(Y, y)); }                      \
  BUILTIN R dot_acc_sat_4x8packed_##signs##_##R(uint x, uint y, R sum) {                                               \
    return dot_acc_sat(BYTES(X, x), BYTES(Y, y), sum);                                                                 \
  }
DOT_PRODUCTS(uint, uchar, uchar, uu)
DOT_PRODUCTS(int, char, char, ss)
DOT_PRODUCTS(int, uchar, char, us)
DOT_PRODUCTS(int, char, uchar, su)
