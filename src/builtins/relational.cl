// Comparisons, classification and selection.
#include "overloads.h"

// A scalar test gives 1 as an int; a vector test gives -1 in components of the operands' size.
#define TRUTH(T, N) TRUTH_##N(T, N)
#define TRUTH_(T, N) int
#define TRUTH_2 SIGNED
#define TRUTH_3 SIGNED
#define TRUTH_4 SIGNED
#define TRUTH_8 SIGNED
#define TRUTH_16 SIGNED

#define SMALLEST_NORMAL_half HALF_MIN
#define SMALLEST_NORMAL_float FLT_MIN
#define SMALLEST_NORMAL_double DBL_MIN

#define TESTS(N, T, ...)                                                                                               \
  BUILTIN TRUTH(T, N) isequal(T##N x, T##N y) { return x == y; }                                                       \
  BUILTIN TRUTH(T, N) isnotequal(T##N x, T##N y) { return x != y; }                                                    \
  BUILTIN TRUTH(T, N) isgreater(T##N x, T##N y) { return x > y; }                                                      \
  BUILTIN TRUTH(T, N) isgreaterequal(T##N x, T##N y) { return x >= y; }                                                \
  BUILTIN TRUTH(T, N) isless(T##N x, T##N y) { return x < y; }                                                         \
  BUILTIN TRUTH(T, N) islessequal(T##N x, T##N y) { return x <= y; }                                                   \
  BUILTIN TRUTH(T, N) islessgreater(T##N x, T##N y) { return (x < y) | (x > y); }                                      \
  BUILTIN TRUTH(T, N) isordered(T##N x, T##N y) { return (x == x) & (y == y); }                                        \
  BUILTIN TRUTH(T, N) isunordered(T##N x, T##N y) { return (x != x) | (y != y); }                                      \
  BUILTIN TRUTH(T, N) isnan(T##N x) { return x != x; }                                                                 \
  BUILTIN TRUTH(T, N) isinf(T##N x) { return MAGNITUDE(x) == (T)INFINITY; }                                            \
  BUILTIN TRUTH(T, N) isfinite(T##N x) { return MAGNITUDE(x) < (T)INFINITY; }                                          \
  BUILTIN TRUTH(T, N) isnormal(T##N x) {                                                                               \
    return (MAGNITUDE(x) >= SMALLEST_NORMAL_##T) & (MAGNITUDE(x) < (T)INFINITY);                                       \
  }                                                                                                                    \
  BUILTIN TRUTH(T, N) signbit(T##N x) { return AS(SIGNED(T, N), x) < (SIGNED(T, ))0; }
FOR_WIDTHS_OF(FOR_REAL_TYPES, TESTS)

#define SCALAR_ANY_ALL(T, ...)                                                                                         \
  BUILTIN int any(T x) { return x < 0; }                                                                               \
  BUILTIN int all(T x) { return x < 0; }
FOR_SIGNED_TYPES(SCALAR_ANY_ALL)

#define VECTOR_ANY_ALL(N, T, ...)                                                                                      \
  BUILTIN int any(T##N x) { return FOLD_##N(x, |) < 0; }                                                               \
  BUILTIN int all(T##N x) { return FOLD_##N(x, &) < 0; }
#define FOLD_2(x, op) (x.s0 op x.s1)
#define FOLD_3(x, op) (x.s0 op x.s1 op x.s2)
#define FOLD_4(x, op) FOLD_2((x.lo op x.hi), op)
#define FOLD_8(x, op) FOLD_4((x.lo op x.hi), op)
#define FOLD_16(x, op) FOLD_8((x.lo op x.hi), op)
FOR_VECTORS_OF(FOR_SIGNED_TYPES, VECTOR_ANY_ALL)

// `?:` tests a scalar against zero and a vector's components by their top bits, just as select does.
#define SELECTIONS(N, T, ...)                                                                                          \
  BUILTIN T##N select(T##N a, T##N b, SIGNED(T, N) c) { return c ? b : a; }                                            \
  BUILTIN T##N select(T##N a, T##N b, UNSIGNED(T, N) c) { return AS(SIGNED(T, N), c) ? b : a; }                        \
  BUILTIN T##N bitselect(T##N a, T##N b, T##N c) {                                                                     \
    typedef UNSIGNED(T, N) Bits;                                                                                       \
    return AS(T##N, (Bits)(AS(Bits, a) ^ (AS(Bits, c) & (AS(Bits, a) ^ AS(Bits, b)))));                                \
  }
FOR_WIDTHS_OF(FOR_TYPES, SELECTIONS)
