// convert_half, convert_float and convert_double. D is the destination's type and S the source's.
#include "overloads.h"

// Rounding to odd keeps a second rounding, to half, right. No x86 before AVX512-FP16 does it in one step.
HELPER float rounded_to_odd(double x) {
  float nearest = x;
  int towards_zero = as_int(nearest) - (MAGNITUDE((double)nearest) > MAGNITUDE(x));
  return as_float(towards_zero | (nearest != x));
}

// Every integer that does not overflow a half is exact as a float.
#define ON_THE_WAY_TO_HALF(N, S, ...)                                                                                  \
  HELPER float##N towards_half(S##N x) { return CAST(float, N, x); }
FOR_WIDTHS_OF(FOR_INTEGER_TYPES, ON_THE_WAY_TO_HALF)
FOR_WIDTHS(ON_THE_WAY_TO_HALF, half)
FOR_WIDTHS(ON_THE_WAY_TO_HALF, float)
HELPER float towards_half(double x) { return rounded_to_odd(x); }
#define DOUBLES_TOWARDS_HALF(N, ...)                                                                                   \
  HELPER float##N towards_half(double##N x) { return (float##N)(EACH(N, COMPONENT_1, rounded_to_odd)); }
FOR_VECTOR_WIDTHS(DOUBLES_TOWARDS_HALF)

#define NEAREST_CONVERSIONS(N, S, ...)                                                                                 \
  BUILTIN half##N convert_half##N(S##N x) { return CAST(half, N, towards_half(x)); }                                   \
  BUILTIN half##N convert_half##N##_rte(S##N x) { return convert_half##N(x); }                                         \
  BUILTIN float##N convert_float##N(S##N x) { return CAST(float, N, x); }                                              \
  BUILTIN float##N convert_float##N##_rte(S##N x) { return CAST(float, N, x); }                                        \
  BUILTIN double##N convert_double##N(S##N x) { return CAST(double, N, x); }                                           \
  BUILTIN double##N convert_double##N##_rte(S##N x) { return CAST(double, N, x); }
FOR_WIDTHS_OF(FOR_TYPES, NEAREST_CONVERSIONS)

// The other modes round to nearest, see whether that went above or below, and step back.
#define STEPS(D, ...)                                                                                                  \
  HELPER D stepped(D nearest, bool down, bool up) {                                                                    \
    SIGNED(D, ) bits = AS(SIGNED(D, ), nearest), outwards = (bits >> (BITS(D) - 1)) | 1;                               \
    return AS(D, (SIGNED(D, ))(bits + (up ? outwards : 0) - (down ? outwards : 0)));                                   \
  }                                                                                                                    \
  HELPER D step_rtp(D nearest, bool above, bool below) { return stepped(nearest, false, below); }                      \
  HELPER D step_rtn(D nearest, bool above, bool below) { return stepped(nearest, above, false); }                      \
  HELPER D step_rtz(D nearest, bool above, bool below) {                                                               \
    SIGNED(D, ) bits = AS(SIGNED(D, ), nearest);                                                                       \
    return AS(D, (SIGNED(D, ))(bits - (bits < 0 ? below : above)));                                                    \
  }
FOR_REAL_TYPES(STEPS)

#define FOR_DIRECTIONS(M, ...) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)
#define DIRECTED_VECTOR(N, mode, D, S)                                                                                 \
  BUILTIN D##N convert_##D##N##mode(S##N x) { return (D##N)(EACH(N, COMPONENT_1, convert_##D##mode)); }

#define EXACT(mode, D, S) FOR_WIDTHS(EXACT_OF_WIDTH, mode, D, S)
#define EXACT_OF_WIDTH(N, mode, D, S)                                                                                  \
  BUILTIN D##N convert_##D##N##mode(S##N x) { return CAST(D, N, x); }

#define NARROWING(mode, D, S)                                                                                          \
  BUILTIN D convert_##D##mode(S x) {                                                                                   \
    D nearest = x;                                                                                                     \
    return step##mode(nearest, nearest > x, nearest < x);                                                              \
  }                                                                                                                    \
  FOR_VECTOR_WIDTHS(DIRECTED_VECTOR, mode, D, S)

#define FROM_WIDE_INTEGER(mode, D, S)                                                                                  \
  BUILTIN D convert_##D##mode(S x) {                                                                                   \
    D nearest = x;                                                                                                     \
    bool too_big = nearest >= (D)MAX_OF(S);                                                                            \
    S back = too_big ? (D)0 : nearest;                                                                                 \
    return step##mode(nearest, too_big | (back > x), !too_big & (back < x));                                           \
  }                                                                                                                    \
  FOR_VECTOR_WIDTHS(DIRECTED_VECTOR, mode, D, S)

#define THROUGH_FLOAT(mode, S) FOR_WIDTHS(THROUGH_FLOAT_OF_WIDTH, mode, S)
#define THROUGH_FLOAT_OF_WIDTH(N, mode, S)                                                                             \
  BUILTIN half##N convert_half##N##mode(S##N x) { return convert_half##N##mode(towards_half(x)); }

#define DIRECTED_CONVERSIONS(S, to_float, to_double)                                                                   \
  FOR_DIRECTIONS(to_float, float, S) FOR_DIRECTIONS(to_double, double, S)
DIRECTED_CONVERSIONS(char, EXACT, EXACT)
DIRECTED_CONVERSIONS(uchar, EXACT, EXACT)
DIRECTED_CONVERSIONS(short, EXACT, EXACT)
DIRECTED_CONVERSIONS(ushort, EXACT, EXACT)
DIRECTED_CONVERSIONS(int, FROM_WIDE_INTEGER, EXACT)
DIRECTED_CONVERSIONS(uint, FROM_WIDE_INTEGER, EXACT)
DIRECTED_CONVERSIONS(long, FROM_WIDE_INTEGER, FROM_WIDE_INTEGER)
DIRECTED_CONVERSIONS(ulong, FROM_WIDE_INTEGER, FROM_WIDE_INTEGER)
DIRECTED_CONVERSIONS(half, EXACT, EXACT)
DIRECTED_CONVERSIONS(float, EXACT, EXACT)
DIRECTED_CONVERSIONS(double, NARROWING, EXACT)

#define DIRECTED_THROUGH_FLOAT(S, ...) FOR_DIRECTIONS(THROUGH_FLOAT, S)
FOR_DIRECTIONS(EXACT, half, half)
FOR_DIRECTIONS(NARROWING, half, float)
DIRECTED_THROUGH_FLOAT(double)
FOR_INTEGER_TYPES(DIRECTED_THROUGH_FLOAT)
