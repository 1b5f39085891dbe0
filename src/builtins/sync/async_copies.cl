// The group's work-items share a copy when it is called, so waiting for it is a barrier and events carry nothing.
#include "collectives/group_size.h"
#include "primitives.h"

// Local memory holds far fewer than 2^31 elements, so an int counts them.
#define FOR_OWN_SHARE(i, count) for (int i = get_local_linear_id(), step = group_size(); i < (int)(count); i += step)

// Consecutive vectors move as consecutive scalars, which neighbouring work-items load and store together.
#define PLAIN_COPY(TO, FROM, VECTOR, T)                                                                                \
  BUILTIN event_t async_work_group_copy(TO VECTOR *to, const FROM VECTOR *from, size_t count, event_t event) {         \
    FOR_OWN_SHARE(i, count * vec_step(VECTOR))((TO T *)to)[i] = ((const FROM T *)from)[i];                             \
    return event;                                                                                                      \
  }

// WHOLE is VECTOR with its padding, which the copy of a 3-vector includes.
#define COPIES(VECTOR, WHOLE, T)                                                                                       \
  PLAIN_COPY(local, global, VECTOR, T)                                                                                 \
  PLAIN_COPY(global, local, VECTOR, T)                                                                                 \
  BUILTIN event_t async_work_group_strided_copy(local VECTOR *to, const global VECTOR *from, size_t count,             \
                                                size_t stride, event_t event) {                                        \
    FOR_OWN_SHARE(i, count)((local WHOLE *)to)[i] = ((const global WHOLE *)from)[i * stride];                          \
    return event;                                                                                                      \
  }                                                                                                                    \
  BUILTIN event_t async_work_group_strided_copy(global VECTOR *to, const local VECTOR *from, size_t count,             \
                                                size_t stride, event_t event) {                                        \
    FOR_OWN_SHARE(i, count)((global WHOLE *)to)[i * stride] = ((const local WHOLE *)from)[i];                          \
    return event;                                                                                                      \
  }                                                                                                                    \
  BUILTIN void prefetch(const global VECTOR *from, size_t count) {}

#define COPIES_OF(T, ...)                                                                                              \
  COPIES(T, T, T)                                                                                                      \
  COPIES(T##2, T##2, T) COPIES(T##3, T##4, T) COPIES(T##4, T##4, T) COPIES(T##8, T##8, T) COPIES(T##16, T##16, T)
FOR_TYPES(COPIES_OF, )

// The first is what OpenCL C 1.x declares.
BUILTIN void wait_group_events(int count, private event_t *events) {
  __runnel_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

BUILTIN void wait_group_events(int count, generic event_t *events) {
  __runnel_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
