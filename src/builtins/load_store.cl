// vload, vstore and their half forms.
#include "overloads.h"

// LOAD and STORE move exactly N components, aligned only as one is.
#define UNALIGNED(N, T, ...) typedef T##N __attribute__((aligned(sizeof(T)))) unaligned_##T##N;
FOR_WIDTHS_OF(FOR_TYPES, UNALIGNED)
#define LOAD(N, space, T, p) LOAD_##N(space const unaligned_##T##N, T, (p))
#define LOAD_(V, T, p) (*(V *)p)
#define LOAD_2 LOAD_
#define LOAD_3(V, T, p) (T##3)(p[0], p[1], p[2])
#define LOAD_4 LOAD_
#define LOAD_8 LOAD_
#define LOAD_16 LOAD_
#define STORE(N, space, T, p, value) STORE_##N(space unaligned_##T##N, (p), value)
#define STORE_(V, p, value) (*(V *)p = value)
#define STORE_2 STORE_
#define STORE_3(V, p, value) (p[0] = value.s0, p[1] = value.s1, p[2] = value.s2)
#define STORE_4 STORE_
#define STORE_8 STORE_
#define STORE_16 STORE_

#define VLOAD(space, N, T)                                                                                             \
  BUILTIN T##N vload##N(size_t offset, space const T *p) { return LOAD(N, space, T, p + offset * N); }
#define VSTORE(space, N, T)                                                                                            \
  BUILTIN void vstore##N(T##N value, size_t offset, space T *p) { STORE(N, space, T, p + offset * N, value); }
#define LOADS_AND_STORES(N, T, ...) FOR_SPACES(VLOAD, N, T) FOR_WRITABLE_SPACES(VSTORE, N, T)
FOR_VECTORS_OF(FOR_TYPES, LOADS_AND_STORES)

#define VLOAD_HALF(space, N, form, stride)                                                                             \
  BUILTIN float##N vload##form##N(size_t offset, space const half *p) {                                                \
    return CAST(float, N, LOAD(N, space, half, p + offset * stride));                                                  \
  }
#define VSTORE_HALF_OF(T, mode, space, N, form, stride)                                                                \
  BUILTIN void vstore##form##N##mode(T##N value, size_t offset, space half *p) {                                       \
    half##N rounded = convert_half##N##mode(value);                                                                    \
    STORE(N, space, half, p + offset * stride, rounded);                                                               \
  }
#define VSTORE_HALF_IN_MODE(...) VSTORE_HALF_OF(float, __VA_ARGS__) VSTORE_HALF_OF(double, __VA_ARGS__)
#define VSTORE_HALF(...)                                                                                               \
  VSTORE_HALF_IN_MODE(, __VA_ARGS__)                                                                                   \
  VSTORE_HALF_IN_MODE(_rte, __VA_ARGS__)                                                                               \
  VSTORE_HALF_IN_MODE(_rtz, __VA_ARGS__)                                                                               \
  VSTORE_HALF_IN_MODE(_rtp, __VA_ARGS__)                                                                               \
  VSTORE_HALF_IN_MODE(_rtn, __VA_ARGS__)
#define HALF_FORMS(...) FOR_SPACES(VLOAD_HALF, __VA_ARGS__) FOR_WRITABLE_SPACES(VSTORE_HALF, __VA_ARGS__)
#define VECTOR_HALF_FORMS(N, ...) HALF_FORMS(N, _half, N) HALF_FORMS(N, a_half, (N == 3 ? 4 : N))
HALF_FORMS(, _half, 1)
FOR_VECTOR_WIDTHS(VECTOR_HALF_FORMS)
