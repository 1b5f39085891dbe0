// This file is OpenCL C.
#pragma once

#include "real.h"

// One step of Newton's method for y = 1 / sqrt(x).
HELPER real newton_step(real x, real y) { return madd(madd(-x * y, y, 1), 0.5f * y, y); }

// 1 / sqrt(x), for an x in the range of normal floats. Several times as fast as a root and a division.
HELPER real reciprocal_root(real x) {
  real y = __runnel_rsqrt_estimate(x), h = madd(-x * y, y, 1);
  y = madd(y * h, madd(h, 0.375f, 0.5f), y);
  return BY_TYPE(y, newton_step(x, y));
}
