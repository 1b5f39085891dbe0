// The geometric functions, and hypot.
#include "reciprocal_root.h"

// A sum of squares below this may have lost digits to underflow.
#define SMALLEST_SAFE_SUM BY_TYPE(0x1p-100f, 0x1p-900)

// A power of two that brings the components of a vector with an unsafe sum of squares into range.
HELPER real rescaling(real sum) { return pick(sum < 1, BY_TYPE(0x1p100f, 0x1p600), BY_TYPE(0x1p-70f, 0x1p-600)); }

HELPER real products(real x, real y) { return x * y; }
HELPER real products(PASTE(real, 2) x, PASTE(real, 2) y) { return madd(x.y, y.y, x.x * y.x); }
HELPER real products(PASTE(real, 3) x, PASTE(real, 3) y) { return madd(x.z, y.z, products(x.xy, y.xy)); }
HELPER real products(PASTE(real, 4) x, PASTE(real, 4) y) { return madd(x.w, y.w, products(x.xyz, y.xyz)); }

BUILTIN real length(real x) { return MAGNITUDE(x); }
BUILTIN real normalize(real x) { return pick(MAGNITUDE(x) > 0, with_sign(1, x), x); }

#define INFINITE_PART(i, ...) pick(MAGNITUDE(x[i]) == ENDLESS, with_sign(1, x[i]), 0 * x[i])
#define DIRECTION(i, ...) pick(infinite, INFINITE_PART(i), scaled[i])
#define NORMS(N, V)                                                                                                    \
  BUILTIN real length(V x) {                                                                                           \
    real sum = products(x, x), result = SQUARE_ROOT(sum);                                                              \
    if (UNLIKELY(!within(sum, SMALLEST_SAFE_SUM, LARGEST))) {                                                          \
      x *= rescaling(sum);                                                                                             \
      result = SQUARE_ROOT(products(x, x)) * pick(sum < 1, 1 / rescaling(0), 1 / rescaling(1));                        \
    }                                                                                                                  \
    return result;                                                                                                     \
  }                                                                                                                    \
  BUILTIN V normalize(V x) {                                                                                           \
    real sum = products(x, x), factor = reciprocal_root(sum);                                                          \
    if (UNLIKELY(!within(sum, 0x1p-100f, FLT_MAX))) {                                                                  \
      real scale = pick(within(sum, SMALLEST_SAFE_SUM, LARGEST), 1, rescaling(sum));                                   \
      V scaled = x * scale;                                                                                            \
      bool infinite = products(scaled, scaled) == ENDLESS;                                                             \
      scaled = (V)(EACH(N, DIRECTION, ));                                                                              \
      sum = products(scaled, scaled);                                                                                  \
      /* Scaling down comes last, or small components would lose digits. */                                            \
      factor = pick(infinite, 1, at_most(scale, 1));                                                                   \
      x = (factor < 1 ? x : scaled) * pick(sum == 0, 1, 1 / SQUARE_ROOT(sum));                                         \
    }                                                                                                                  \
    return x * factor;                                                                                                 \
  }
NORMS(2, PASTE(real, 2))
NORMS(3, PASTE(real, 3))
NORMS(4, PASTE(real, 4))

#define FOR_GEOMETRIC_WIDTHS(M) M(, real) M(2, PASTE(real, 2)) M(3, PASTE(real, 3)) M(4, PASTE(real, 4))
#define DOT_AND_DISTANCE(N, V)                                                                                         \
  BUILTIN real dot(V x, V y) { return products(x, y); }                                                                \
  BUILTIN real distance(V x, V y) { return length(x - y); }
FOR_GEOMETRIC_WIDTHS(DOT_AND_DISTANCE)

BUILTIN PASTE(real, 3) cross(PASTE(real, 3) x, PASTE(real, 3) y) { return mad(x.yzx, y.zxy, -(x.zxy * y.yzx)); }
BUILTIN PASTE(real, 4) cross(PASTE(real, 4) x, PASTE(real, 4) y) { return (PASTE(real, 4))(cross(x.xyz, y.xyz), 0); }

BUILTIN real hypot(real x, real y) {
  real result = length((PASTE(real, 2))(x, y));
  return pick((MAGNITUDE(x) == ENDLESS) | (MAGNITUDE(y) == ENDLESS), ENDLESS, result);
}
OVERLOADS_2(hypot)

#if REAL_BITS == 32
#define FAST_AND_HALF(N, V)                                                                                            \
  BUILTIN float fast_length(V x) { return SQUARE_ROOT(products(x, x)); }                                               \
  BUILTIN float fast_distance(V x, V y) { return fast_length(x - y); }                                                 \
  BUILTIN V fast_normalize(V x) {                                                                                      \
    float sum = products(x, x);                                                                                        \
    return x * pick(sum < FLT_MIN, 1, newton_step(sum, __runnel_rsqrt_estimate(sum)));                                 \
  }                                                                                                                    \
  BUILTIN half dot(half##N x, half##N y) { return products(CAST(float, N, x), CAST(float, N, y)); }                    \
  BUILTIN half length(half##N x) { return fast_length(CAST(float, N, x)); }                                            \
  BUILTIN half distance(half##N x, half##N y) { return fast_distance(CAST(float, N, x), CAST(float, N, y)); }          \
  BUILTIN half##N normalize(half##N x) { return CAST(half, N, normalize(CAST(float, N, x))); }
FOR_GEOMETRIC_WIDTHS(FAST_AND_HALF)

BUILTIN half3 cross(half3 x, half3 y) { return CAST(half, 3, cross(CAST(float, 3, x), CAST(float, 3, y))); }
BUILTIN half4 cross(half4 x, half4 y) { return (half4)(cross(x.xyz, y.xyz), 0); }
#endif
