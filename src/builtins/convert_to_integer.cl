// convert_T for integer types T. D is the destination's type and S the source's.
#include "overloads.h"

#define FOR_ROUNDINGS(M, ...)                                                                                          \
  M(, , __VA_ARGS__)                                                                                                   \
  M(_rtz, , __VA_ARGS__) M(_rte, NEAREST, __VA_ARGS__) M(_rtp, CEILING, __VA_ARGS__) M(_rtn, FLOOR, __VA_ARGS__)

#define CONVERSIONS(mode, rounded, N, D, S)                                                                            \
  BUILTIN D##N convert_##D##N##mode(S##N x) { return CAST(D, N, x); }                                                  \
  BUILTIN D##N convert_##D##N##_sat##mode(S##N x) { return saturated_##D(x); }

#define FROM_INTEGER(N, S, D, ...)                                                                                     \
  HELPER D##N saturated_##D(S##N x) {                                                                                  \
    const S low = (long)MIN_OF(D) > (long)MIN_OF(S) ? (S)MIN_OF(D) : MIN_OF(S);                                        \
    const S high = (ulong)MAX_OF(D) < (ulong)MAX_OF(S) ? (S)MAX_OF(D) : MAX_OF(S);                                     \
    return CAST(D, N, LEAST(GREATEST(x, (S##N)low), (S##N)high));                                                      \
  }                                                                                                                    \
  FOR_ROUNDINGS(CONVERSIONS, N, D, S)

// Narrow results go through int, as the hardware does. W is the type to work in.
#define TRUNCATE_TO(D, N, x) (sizeof(D) < sizeof(int) ? CAST(D, N, CAST(int, N, x)) : CAST(D, N, x))
#define REAL_CONVERSIONS(mode, rounded, N, D, S, W)                                                                    \
  BUILTIN D##N convert_##D##N##mode(S##N x) { return truncated_##D(rounded(CAST(W, N, x))); }                          \
  BUILTIN D##N convert_##D##N##_sat##mode(S##N x) { return saturated_##D(rounded(CAST(W, N, x))); }

// Where D's maximum is no value of S, the value of S below it stands in and the missing bits are set afterwards.
#define FROM_REAL(N, S, D, digits)                                                                                     \
  HELPER D##N truncated_##D(S##N x) { return TRUNCATE_TO(D, N, x); }                                                   \
  HELPER D##N saturated_##D(S##N x) {                                                                                  \
    const D exact = MAX_OF(D) - (D)((ulong)MAX_OF(D) >> digits);                                                       \
    const S##N low = MIN_OF(D), high = exact;                                                                          \
    if (IS_SIGNED(D)) x = x == x ? x : (S##N)0;                                                                        \
    x = x > low ? x : low;                                                                                             \
    D##N result = truncated_##D(x < high ? x : high);                                                                  \
    return exact == MAX_OF(D) ? result : result | (MASK(D, N, x > high) & MAX_OF(D));                                  \
  }                                                                                                                    \
  FOR_ROUNDINGS(REAL_CONVERSIONS, N, D, S, S)
#define FROM_HALF(N, D) FOR_ROUNDINGS(REAL_CONVERSIONS, N, D, half, float)

#define CONVERSIONS_TO(D)                                                                                              \
  FOR_WIDTHS_OF(FOR_INTEGER_TYPES, FROM_INTEGER, D)                                                                    \
  FOR_WIDTHS(FROM_REAL, float, D, FLT_MANT_DIG)                                                                        \
  FOR_WIDTHS(FROM_REAL, double, D, DBL_MANT_DIG)                                                                       \
  FOR_WIDTHS(FROM_HALF, D)
CONVERSIONS_TO(char)
CONVERSIONS_TO(uchar)
CONVERSIONS_TO(short)
CONVERSIONS_TO(ushort)
CONVERSIONS_TO(int)
CONVERSIONS_TO(uint)
CONVERSIONS_TO(long)
CONVERSIONS_TO(ulong)
