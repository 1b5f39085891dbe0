// What sub-group and work-group collectives share.
#pragma once

#include "overloads.h"
#include "primitives.h"

// X(name, operation, identity, T) for the operations that every collective has on T.
#define FOR_EACH_OPERATION(X, T, LEAST, GREATEST)                                                                      \
  X(add, RUNNEL_ADD, 0, T) X(min, RUNNEL_MIN, GREATEST, T) X(max, RUNNEL_MAX, LEAST, T)

#define FOR_EACH_NARROW_INTEGER_OPERATION(X)                                                                           \
  FOR_EACH_OPERATION(X, char, CHAR_MIN, CHAR_MAX)                                                                      \
  FOR_EACH_OPERATION(X, uchar, 0, UCHAR_MAX)                                                                           \
  FOR_EACH_OPERATION(X, short, SHRT_MIN, SHRT_MAX)                                                                     \
  FOR_EACH_OPERATION(X, ushort, 0, USHRT_MAX)

#define FOR_EACH_WIDE_INTEGER_OR_FLOAT_OPERATION(X)                                                                    \
  FOR_EACH_OPERATION(X, int, INT_MIN, INT_MAX)                                                                         \
  FOR_EACH_OPERATION(X, uint, 0, UINT_MAX)                                                                             \
  FOR_EACH_OPERATION(X, long, LONG_MIN, LONG_MAX)                                                                      \
  FOR_EACH_OPERATION(X, ulong, 0, ULONG_MAX)                                                                           \
  FOR_EACH_OPERATION(X, half, -INFINITY, INFINITY)                                                                     \
  FOR_EACH_OPERATION(X, float, -INFINITY, INFINITY)                                                                    \
  FOR_EACH_OPERATION(X, double, -INFINITY, INFINITY)

#define COMBINE(T, value, identity, operation, mode)                                                                   \
  __runnel_sub_group_combine_##T(value, identity, operation, mode, __runnel_sub_group_size())
