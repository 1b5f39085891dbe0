// Arc sines, cosines and tangents, in radians and in half turns.
#include "real.h"

typedef struct {
  real half_turn, per_radian;
  real quarter_turn_rest; // What half_turn / 2 lost in rounding.
} Unit;
#define RADIANS ((Unit){M_PI, 1, HALF_PI_HIGH - (real)M_PI / 2 + HALF_PI_MIDDLE})
#define HALF_TURNS ((Unit){1, M_1_PI, 0})

// asin(a) for a <= 1/2, and otherwise acos(a) / 2.
HELPER real folded_arc_sine(real a, Unit unit) {
  real z = at_most(a * a, madd(a, -0.5f, 0.5f)), s = pick(a > 0.5f, SQUARE_ROOT(z), a);
  return madd(s * z, POLYNOMIAL(z, ARC_SINE), s) * unit.per_radian;
}

HELPER real arc_sine(real x, Unit unit) {
  real a = MAGNITUDE(x), angle = folded_arc_sine(a, unit);
  return with_sign(pick(a > 0.5f, madd(angle, -2, unit.half_turn / 2), angle), x);
}

HELPER real arc_cosine(real x, Unit unit) {
  real a = MAGNITUDE(x), angle = with_sign(folded_arc_sine(a, unit), x);
  return pick(a > 0.5f, madd(angle, 2, pick(x < 0, unit.half_turn, 0)), unit.half_turn / 2 - angle);
}

// The angle of a slope q between 0 and 1, or of 1 / q if it is `steep`.
HELPER real slope_angle(real q, bool steep, Unit unit) {
  real z = q * q, angle = madd(q * z, POLYNOMIAL(z, ARC_TANGENT), q) * unit.per_radian;
  return pick(steep, unit.half_turn / 2 - (angle - unit.quarter_turn_rest), angle);
}

HELPER real arc_tangent(real x, Unit unit) {
  real a = MAGNITUDE(x);
  return with_sign(slope_angle(at_most(a, 1 / a), a > 1, unit), x);
}

HELPER real arc_tangent(real y, real x, Unit unit) {
  real rise = MAGNITUDE(y), run = MAGNITUDE(x);
  bool steep = rise > run;
  real angle = slope_angle(pick(steep, run, rise) / pick(steep, rise, run), steep, unit);
  angle = pick(rise == run, pick(run == 0, 0, unit.half_turn / 4), angle);
  return with_sign(pick((Bits)bits_of(x) < 0, unit.half_turn - angle, angle), y);
}

#define IN_UNIT(suffix, unit)                                                                                          \
  BUILTIN real asin##suffix(real x) { return arc_sine(x, unit); }                                                      \
  OVERLOADS_1(asin##suffix)                                                                                            \
  BUILTIN real acos##suffix(real x) { return arc_cosine(x, unit); }                                                    \
  OVERLOADS_1(acos##suffix)                                                                                            \
  BUILTIN real atan##suffix(real x) { return arc_tangent(x, unit); }                                                   \
  OVERLOADS_1(atan##suffix)                                                                                            \
  BUILTIN real atan2##suffix(real y, real x) { return arc_tangent(y, x, unit); }                                       \
  OVERLOADS_2(atan2##suffix)
IN_UNIT(, RADIANS)
IN_UNIT(pi, HALF_TURNS)
