// shuffle and shuffle2, from vectors of M components to one of N.
#include "overloads.h"

#define FROM_ONE(i, M) x[(uint)mask[i] % M]
#define FROM_TWO(i, M) either((uint)mask[i] & M, y[(uint)mask[i] % M], FROM_ONE(i, M))
#define SHUFFLE(T, M, N)                                                                                               \
  BUILTIN T##N shuffle(T##M x, UNSIGNED(T, N) mask) { return (T##N)(EACH(N, FROM_ONE, M)); }                           \
  BUILTIN T##N shuffle2(T##M x, T##M y, UNSIGNED(T, N) mask) { return (T##N)(EACH(N, FROM_TWO, M)); }
#define SHUFFLES_FROM(T, M) SHUFFLE(T, M, 2) SHUFFLE(T, M, 4) SHUFFLE(T, M, 8) SHUFFLE(T, M, 16)
#define SHUFFLES(T, ...)                                                                                               \
  HELPER T either(bool first, T x, T y) { return first ? x : y; }                                                      \
  SHUFFLES_FROM(T, 2) SHUFFLES_FROM(T, 4) SHUFFLES_FROM(T, 8) SHUFFLES_FROM(T, 16)
FOR_TYPES(SHUFFLES)
